#include "shadow/system/library.h"

#include <windows.h>

#include <system_error>

#include "shadow/model/text.h"
#include "shadow/system/windows/wide.h"

namespace clshadow {
namespace {

HMODULE module_holding(const void* address, DWORD how) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | how, static_cast<LPCWSTR>(address),
                     &module);
  return module;
}

}  // namespace

Library Library::open(const fs::path& name) {
  Library library;
  if (HMODULE module = LoadLibraryW(fs::path(name).make_preferred().c_str()))
    library.handle_.reset(module, [](void* /*kept*/) {});
  return library;
}

Library Library::loaded(const fs::path& name) {
  Library library;
  if (HMODULE module = nullptr; GetModuleHandleExW(0, name.c_str(), &module))
    library.handle_.reset(module, FreeLibrary);
  return library;
}

std::string Library::problem() {
  return std::system_category().message(static_cast<int>(GetLastError()));
}

void* Library::symbol(const char* name) const {
  auto* module = static_cast<HMODULE>(handle_.get());
  return module ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

fs::path library_holding(const void* address) {
  HMODULE module = module_holding(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  if (!module) return {};
  return wide_answer(
      [&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); });
}

void keep_library_loaded(const void* address_in_it) {
  module_holding(address_in_it, GET_MODULE_HANDLE_EX_FLAG_PIN);
}

const char* const kDropInName = "OpenCL.dll";

std::vector<fs::path> system_opencl_libraries() {
  return {fs::path(wide_answer(GetSystemDirectoryW)) / "OpenCL.dll"};
}

bool is_first_of_our_libraries(std::atomic<bool>& /*own_flag*/) {
  static const bool is_first = [] {
    CreateEventW(nullptr, TRUE, FALSE, wide(cat("clshadow-", GetCurrentProcessId())).c_str());
    return GetLastError() != ERROR_ALREADY_EXISTS;
  }();
  return is_first;
}

}  // namespace clshadow
