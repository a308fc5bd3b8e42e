// The commands other than kernels that change a memory object.

#include <tuple>

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"
#include "layer/objects/memory_state.h"
#include "layer/objects/queue_facts.h"

namespace clshadow {
namespace {

enum class Effect : uint8_t { write, map, unmap };

// `Target` is the position of the memory object among the arguments; the queue is the first.
template <auto Entry, size_t Target, Effect Kind, class Result, class... Arguments>
Result CL_API_CALL tracked_write(Arguments... arguments) {
  const std::tuple<Arguments...> all(arguments...);
  const auto target = memory_objects().find(std::get<Target>(all));
  if (!target) return (driver.*Entry)(arguments...);
  Storage& storage = *target->storage;
  storage.begin_write(std::get<0>(all), is_in_order(std::get<0>(all)));
  Result result{};
  if constexpr (Kind == Effect::map) {
    result = create_with_retry<Entry>(arguments...);
    if (result) storage.mapped();
  } else {
    result = retry_if_out_of_memory([&] { return (driver.*Entry)(arguments...); });
    if (Kind == Effect::unmap && result == CL_SUCCESS) storage.unmapped();
  }
  storage.end_write();
  if constexpr (Kind == Effect::map)
    if (std::get<2>(all) == CL_TRUE) after_waiting(CL_SUCCESS);
  return result;
}

template <auto Entry, size_t Target, Effect Kind, class Result, class... Arguments>
void hook_write_in(Result(CL_API_CALL*& slot)(Arguments...)) {
  slot = tracked_write<Entry, Target, Kind, Result, Arguments...>;
}

template <size_t Target, Effect Kind, auto... Entries>
void hook_write(cl_icd_dispatch& table) {
  (hook_write_in<Entries, Target, Kind>(table.*Entries), ...);
}

// Migration can discard the contents.
constexpr auto kMigrated = [](cl_int status, cl_command_queue queue, cl_uint count,
                              const cl_mem* objects, auto... /*rest*/) {
  for (cl_uint i = 0; status == CL_SUCCESS && i < count; ++i) {
    if (const auto object = memory_objects().find(objects[i])) {
      object->storage->begin_write(queue, is_in_order(queue));
      object->storage->end_write();
    }
  }
};

}  // namespace

void hook_writes(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  hook_write<1, Effect::write, &Table::clEnqueueWriteBuffer, &Table::clEnqueueWriteBufferRect,
             &Table::clEnqueueFillBuffer, &Table::clEnqueueWriteImage, &Table::clEnqueueFillImage>(
      table);
  hook_write<2, Effect::write, &Table::clEnqueueCopyBuffer, &Table::clEnqueueCopyBufferRect,
             &Table::clEnqueueCopyImage, &Table::clEnqueueCopyImageToBuffer,
             &Table::clEnqueueCopyBufferToImage>(table);
  hook_write<1, Effect::map, &Table::clEnqueueMapBuffer, &Table::clEnqueueMapImage>(table);
  hook_write<1, Effect::unmap, &Table::clEnqueueUnmapMemObject>(table);
  observe<&Table::clEnqueueMigrateMemObjects, kMigrated>(table);
}

}  // namespace clshadow
