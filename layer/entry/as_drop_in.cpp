// The library that stands in front of the real libOpenCL or OpenCL.dll, and exports all that it
// does.

#include <cstring>
#include <tuple>

#include "config/settings.h"
#include "layer/intercept/tables.h"
#include "layer/quietly.h"
#include "layer/record/message.h"
#include "shadow/model/text.h"
#include "shadow/opencl/entry_points.h"
#include "shadow/system/environment.h"
#include "shadow/system/library.h"

namespace clshadow {
namespace {

// Part of a process may reach the real library directly, which then loads our layer as well. That
// sends such calls to our hooks, and lets those through that the hooks have made.
struct Routes {
  cl_icd_dispatch real{};
  cl_icd_dispatch below_layer{};
  // Null until this library records.
  std::atomic<const cl_icd_dispatch*> hooks = nullptr;
};

Routes& routes() {
  static Routes all;
  return all;
}

class PassingOn {
 public:
  PassingOn() { ++depth(); }
  PassingOn(const PassingOn&) = delete;
  PassingOn& operator=(const PassingOn&) = delete;
  ~PassingOn() { --depth(); }
  static int& depth() {
    thread_local int calls = 0;
    return calls;
  }
};

template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned(CL_API_CALL*)(Parameters...)> {
  using Result = Returned;
  template <size_t Index>
  using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;

  template <auto Entry>
  static Result CL_API_CALL pass_on(Parameters... arguments) {
    const PassingOn scope;
    return (routes().real.*Entry)(arguments...);
  }

  template <auto Entry>
  static Result CL_API_CALL from_layer(Parameters... arguments) {
    return ((PassingOn::depth() > 0 ? routes().below_layer : *routes().hooks).*Entry)(arguments...);
  }

  // For a function that the real library lacks.
  static Result CL_API_CALL refuse(Parameters... arguments) {
    const auto fail = []<class Argument>(Argument argument) {
      if constexpr (std::is_same_v<Argument, cl_int*>)
        if (argument) *argument = CL_INVALID_OPERATION;
    };
    std::ignore = fail;
    if constexpr (std::is_same_v<Result, cl_int>) {
      (static_cast<void>(arguments), ...);
      return CL_INVALID_OPERATION;
    } else {
      (fail(arguments), ...);
      return Result();
    }
  }
};

bool is_real(const Library& library) {
  return library.symbol("clGetPlatformIDs") && !library.symbol(kDropInSymbol);
}

// What the calling library would have reached without us: its own loader, or the one that it links.
Library library_of_caller(const void* caller) {
  const fs::path path = library_holding(caller);
  const Library own = path.empty() ? Library() : Library::loaded(path);
  return is_real(own) ? own : Library();
}

const std::string& chosen_library() {
  static const std::string& path = *new std::string(load_settings().settings.opencl_library);
  return path;
}

Library find_real_library(const void* caller) {
  const std::string& chosen = chosen_library();
  if (Library own = chosen.empty() ? library_of_caller(caller) : Library())
    return Library::open(library_holding(own.symbol("clGetPlatformIDs")));
  for (const fs::path& path :
       chosen.empty() ? system_opencl_libraries() : std::vector<fs::path>{path_of(chosen)})
    if (Library library = Library::open(path); is_real(library)) return library;
  print_message(cat("error: ",
                    chosen.empty() ? "the system's OpenCL library was not found"
                                   : chosen + " is not an OpenCL library",
                    "; set CLSHADOW_OPENCL_LIBRARY to its path"));
  return {};
}

cl_icd_dispatch make_table(const void* caller) {
  Library library;
  quietly([&] { library = find_real_library(caller); });
  cl_icd_dispatch& real = routes().real;
#define CLSHADOW_BIND(name, count, version) \
  if (!library.bind(#name, real.name)) real.name = Signature<decltype(real.name)>::refuse;
  CLSHADOW_ENTRY_POINTS(CLSHADOW_BIND)
  if (!library)
    real.clGetPlatformIDs = [](cl_uint /*capacity*/, cl_platform_id* /*platforms*/,
                               cl_uint* count) {
      if (count) *count = 0;
      return CL_PLATFORM_NOT_FOUND_KHR;
    };
  if (!library || has_raised_privileges()) return real;
  cl_icd_dispatch marked{};
#define CLSHADOW_MARK(name, count, version) \
  marked.name = Signature<decltype(real.name)>::pass_on<&cl_icd_dispatch::name>;
  CLSHADOW_ENTRY_POINTS(CLSHADOW_MARK)
  const cl_icd_dispatch& hooks = *intercept(marked, kTableEntries).table;
  // To ask again is to get the table for a further loader.
  if (hooks.clEnqueueNDRangeKernel) routes().hooks = intercept(marked, kTableEntries).table;
  return filled_from(hooks, real);
}

const cl_icd_dispatch* table_for_layer(const cl_icd_dispatch& next, cl_uint entries) {
  const cl_icd_dispatch* hooks = routes().hooks;
  if (!hooks) return nullptr;
  // Any loader passes on any driver's objects, so the first one serves.
  static const cl_icd_dispatch table = [&] {
    std::memcpy(&routes().below_layer, &next, std::min(entries, kTableEntries) * sizeof(void*));
    cl_icd_dispatch made{};
#define CLSHADOW_JOIN(name, count, version) \
  if (hooks->name) made.name = Signature<decltype(made.name)>::from_layer<&cl_icd_dispatch::name>;
    CLSHADOW_ENTRY_POINTS(CLSHADOW_JOIN)
    return made;
  }();
  return &table;
}

// A library with a loader of its own may see other platforms than the first caller's.
template <auto Entry>
auto entry_for(const void* caller, const cl_icd_dispatch& table) {
  auto entry = table.*Entry;
  if constexpr (std::is_same_v<decltype(entry), decltype(table.clGetPlatformIDs)>)
    quietly([&] {
      if (const Library own = chosen_library().empty() ? library_of_caller(caller) : Library())
        own.bind("clGetPlatformIDs", entry);
    });
  return entry;
}

const cl_icd_dispatch& table_for(const void* caller) {
  static const cl_icd_dispatch table = make_table(caller);
  return table;
}

}  // namespace
}  // namespace clshadow

#define CLSHADOW_SIGNATURE(name) clshadow::Signature<decltype(cl_icd_dispatch::name)>
#define CLSHADOW_PARAMETER(name, index) CLSHADOW_SIGNATURE(name)::Parameter<index> a##index
#define CLSHADOW_TAKES_0(name) void
#define CLSHADOW_TAKES_1(name) CLSHADOW_PARAMETER(name, 0)
#define CLSHADOW_TAKES_2(name) CLSHADOW_TAKES_1(name), CLSHADOW_PARAMETER(name, 1)
#define CLSHADOW_TAKES_3(name) CLSHADOW_TAKES_2(name), CLSHADOW_PARAMETER(name, 2)
#define CLSHADOW_TAKES_4(name) CLSHADOW_TAKES_3(name), CLSHADOW_PARAMETER(name, 3)
#define CLSHADOW_TAKES_5(name) CLSHADOW_TAKES_4(name), CLSHADOW_PARAMETER(name, 4)
#define CLSHADOW_TAKES_6(name) CLSHADOW_TAKES_5(name), CLSHADOW_PARAMETER(name, 5)
#define CLSHADOW_TAKES_7(name) CLSHADOW_TAKES_6(name), CLSHADOW_PARAMETER(name, 6)
#define CLSHADOW_TAKES_8(name) CLSHADOW_TAKES_7(name), CLSHADOW_PARAMETER(name, 7)
#define CLSHADOW_TAKES_9(name) CLSHADOW_TAKES_8(name), CLSHADOW_PARAMETER(name, 8)
#define CLSHADOW_TAKES_10(name) CLSHADOW_TAKES_9(name), CLSHADOW_PARAMETER(name, 9)
#define CLSHADOW_TAKES_11(name) CLSHADOW_TAKES_10(name), CLSHADOW_PARAMETER(name, 10)
#define CLSHADOW_TAKES_12(name) CLSHADOW_TAKES_11(name), CLSHADOW_PARAMETER(name, 11)
#define CLSHADOW_TAKES_13(name) CLSHADOW_TAKES_12(name), CLSHADOW_PARAMETER(name, 12)
#define CLSHADOW_TAKES_14(name) CLSHADOW_TAKES_13(name), CLSHADOW_PARAMETER(name, 13)
#define CLSHADOW_GIVES_0
#define CLSHADOW_GIVES_1 a0
#define CLSHADOW_GIVES_2 CLSHADOW_GIVES_1, a1
#define CLSHADOW_GIVES_3 CLSHADOW_GIVES_2, a2
#define CLSHADOW_GIVES_4 CLSHADOW_GIVES_3, a3
#define CLSHADOW_GIVES_5 CLSHADOW_GIVES_4, a4
#define CLSHADOW_GIVES_6 CLSHADOW_GIVES_5, a5
#define CLSHADOW_GIVES_7 CLSHADOW_GIVES_6, a6
#define CLSHADOW_GIVES_8 CLSHADOW_GIVES_7, a7
#define CLSHADOW_GIVES_9 CLSHADOW_GIVES_8, a8
#define CLSHADOW_GIVES_10 CLSHADOW_GIVES_9, a9
#define CLSHADOW_GIVES_11 CLSHADOW_GIVES_10, a10
#define CLSHADOW_GIVES_12 CLSHADOW_GIVES_11, a11
#define CLSHADOW_GIVES_13 CLSHADOW_GIVES_12, a12
#define CLSHADOW_GIVES_14 CLSHADOW_GIVES_13, a13
#define CLSHADOW_EXPORT(name, count, version)                                       \
  CLSHADOW_SIGNATURE(name)::Result CL_API_CALL name(CLSHADOW_TAKES_##count(name)) { \
    const void* caller = __builtin_return_address(0);                               \
    return clshadow::entry_for<&cl_icd_dispatch::name>(                             \
        caller, clshadow::table_for(caller))(CLSHADOW_GIVES_##count);               \
  }

#pragma GCC visibility push(default)
extern "C" {
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CLSHADOW_ENTRY_POINTS(CLSHADOW_EXPORT)

const cl_icd_dispatch* clshadow_drop_in(const cl_icd_dispatch* next, cl_uint entries) {
  return clshadow::table_for_layer(*next, entries);
}
}
#pragma GCC visibility pop
