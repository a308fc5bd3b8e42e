// Host memory that the runtime owns, and transfers that run past it.

#include "tests/apps/host_calls/scene.h"

namespace {

cl_mem on_host_memory(const Scene& s, std::vector<int>& values) {
  return clCreateBuffer(s.context, CL_MEM_USE_HOST_PTR, kBytes, values.data(), nullptr);
}

void source_reused(const Scene& s) {
  std::vector<int> values = Scene::ramp();
  s.upload(s.empty(), values.data(), s.mended);  // FAULT host-race
  values[700] = -1;
  s.finish();
}

void source_freed(const Scene& s) {
  {
    const std::vector<int> values = Scene::ramp();
    cl_event sent = s.upload(s.empty(), values.data(), CL_FALSE);  // FAULT host-race
    if (s.mended) ok(clWaitForEvents(1, &sent));
  }
  s.finish();
}

void download_feeds_upload(const Scene& s) {
  std::vector<int> values(kItems);
  ok(clEnqueueReadBuffer(s.other, s.filled(), s.mended, 0, kBytes,  // FAULT host-race
                         values.data(), 0, nullptr, nullptr));
  s.upload(s.empty(), values.data(), CL_TRUE);  // FAULT host-race
  s.finish();
}

void download_never_awaited(const Scene& s) {
  static std::vector<int> values(kItems);
  ok(clEnqueueReadBuffer(s.new_queue(), s.filled(), s.mended, 0, kBytes, values.data(), 0, nullptr,
                         nullptr));  // FAULT host-race
}

void changed_without_a_map(const Scene& s) {
  static std::vector<int> values = Scene::ramp();
  cl_mem in = on_host_memory(s, values);  // FAULT host-race
  int* mapped = s.mended ? s.map(in, CL_MAP_WRITE) : values.data();
  mapped[5] = -1;
  if (s.mended) s.unmap(in, mapped);
  s.run(s.kernel("twice", in, s.filled()));  // FAULT host-race
}

void host_memory_freed(const Scene& s) {
  {
    std::vector<int> values = Scene::ramp();
    cl_mem in = on_host_memory(s, values);  // FAULT host-race
    s.run(s.kernel("twice", in, s.filled()));
    if (s.mended) s.unmap(in, s.map(in, CL_MAP_READ));
  }
  s.finish();
}

void kernel_writes_host_memory(const Scene& s) {
  static std::vector<int> values = Scene::ramp();
  cl_kernel add = s.kernel("add", s.filled(), on_host_memory(s, values));
  for (int step = 0; step < 3; ++step) {
    s.run(add);
    s.finish();
  }
}

void launch_while_mapped(const Scene& s) {
  cl_mem out = s.filled();
  int* mapped = s.map(out, CL_MAP_READ, kBytes / 2, kBytes / 2);  // FAULT mapping-misuse
  s.run(s.kernel("twice", s.filled(), out), s.queue, nullptr,
        s.mended ? 512 : 513);  // FAULT mapping-misuse
  s.unmap(out, mapped);
}

void write_through_a_read_map(const Scene& s) {
  cl_mem data = s.filled();
  int* mapped =
      s.map(data, s.mended ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ);  // FAULT mapping-misuse
  mapped[3] = -1;
  s.unmap(data, mapped);
}

void read_while_mapped_for_reading(const Scene& s) {
  cl_mem in = s.filled();
  int* mapped = s.map(in, CL_MAP_READ);
  s.run(s.kernel("twice", in, s.filled()));
  s.unmap(in, mapped);
}

void pinned_staging(const Scene& s) {
  int* staging = s.map(s.empty(CL_MEM_ALLOC_HOST_PTR), CL_MAP_READ | CL_MAP_WRITE);
  cl_mem data = s.empty();
  for (int step = 0; step < 3; ++step) {
    std::fill_n(staging, kItems, step);
    s.upload(data, staging, CL_FALSE);
    s.run(s.kernel("add", s.filled(), data));
    ok(clEnqueueReadBuffer(s.queue, data, CL_FALSE, 0, kBytes, staging, 0, nullptr, nullptr));
    s.finish();
  }
}

// These only read past their blocks, and not far, so that the program lives.
void past_a_heap_block(const Scene& s) {
  const std::vector<int> values = Scene::ramp();
  s.upload(s.empty(), &values[2], CL_TRUE,
           s.mended ? kBytes - 8 : kBytes);  // FAULT host-out-of-bounds
}

void past_a_variable(const Scene& s) {
  static std::array<int, 100> table{1};
  s.upload(s.empty(), table.data(), CL_TRUE, s.mended ? 400 : 404);  // FAULT host-out-of-bounds
}

void image_from_too_few_pixels(const Scene& s) {
  std::ignore =
      s.image(Scene::ramp(s.mended ? kItems : kItems - 1).data());  // FAULT host-out-of-bounds
}

}  // namespace

Scenarios host_memory_scenarios() {
  return {SCENARIO(source_reused),
          SCENARIO(source_freed),
          SCENARIO(download_feeds_upload),
          SCENARIO(download_never_awaited),
          SCENARIO(changed_without_a_map),
          SCENARIO(host_memory_freed),
          SCENARIO(kernel_writes_host_memory),
          SCENARIO(launch_while_mapped),
          SCENARIO(write_through_a_read_map),
          SCENARIO(read_while_mapped_for_reading),
          SCENARIO(pinned_staging),
          SCENARIO(past_a_heap_block),
          SCENARIO(past_a_variable),
          SCENARIO(image_from_too_few_pixels)};
}
