// Released objects, refused calls, and launches that ask too much.

#include "tests/apps/host_calls/scene.h"

namespace {

// A sub-buffer keeps the driver's object alive, and with it the program.
void argument_released(const Scene& s) {
  cl_mem in = s.filled();
  std::ignore = Scene::part_of(in, 0, 64);
  cl_kernel twice = s.kernel("twice", in, s.filled());
  if (s.mended) ok(clRetainMemObject(in));
  ok(clReleaseMemObject(in));  // FAULT use-after-release
  s.run(twice);                // FAULT use-after-release
}

void event_released(const Scene& s) {
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  cl_mem data = s.filled();
  cl_event done = s.fill(data, 0, kBytes, s.queue, gate);
  if (!s.mended) ok(clReleaseEvent(done));  // FAULT use-after-release
  s.fill(data, 0, kBytes, s.other, done);   // FAULT use-after-release
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
}

void released_once_enqueued(const Scene& s) {
  for (int step = 0; step < 8; ++step) {
    cl_mem in = s.filled();
    cl_kernel twice = s.kernel("twice", in, s.filled());
    ok(clReleaseEvent(s.run(twice)));
    ok(clReleaseMemObject(in));
    ok(clReleaseKernel(twice));
  }
}

cl_int run_in_groups(const Scene& s, cl_kernel kernel, size_t items, size_t group) {
  return clEnqueueNDRangeKernel(s.queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr);
}

void groups_do_not_fit(const Scene& s) {
  cl_kernel twice = s.kernel("twice", s.filled(), s.filled());
  for (int step = 0; step < 5; ++step)
    run_in_groups(s, twice, s.mended ? 960 : 1000, 64);  // FAULT refused-call
}

void argument_never_set(const Scene& s) {
  cl_kernel twice =
      s.mended ? s.kernel("twice", s.filled(), s.filled()) : s.kernel("twice", s.filled());
  run_in_groups(s, twice, kItems, 1);  // FAULT refused-call
}

void read_past_the_buffer(const Scene& s) {
  std::vector<int> values(kItems);
  clEnqueueReadBuffer(s.queue, s.filled(), CL_TRUE, s.mended ? 0 : 16,
                      kBytes,  // FAULT refused-call
                      values.data(), 0, nullptr, nullptr);
}

void argument_too_small(const Scene& s) {
  cl_mem data = s.filled();
  clSetKernelArg(s.kernel("count"), 0, s.mended ? sizeof(cl_mem) : 4, &data);  // FAULT refused-call
}

void large_tile(const Scene& s) {
  cl_kernel flip = s.kernel("flip", s.filled());
  ok(clSetKernelArg(flip, 1, s.mended ? 32 << 10 : 96 << 10, nullptr));
  ok(run_in_groups(s, flip, kItems, 16));  // FAULT not-portable
}

void large_groups(const Scene& s) {
  cl_kernel twice = s.kernel("twice", s.filled(0, 2048), s.filled(0, 2048));
  ok(run_in_groups(s, twice, 2048, s.mended ? 256 : 2048));  // FAULT not-portable
}

void large_table(const Scene& s) {
  s.run(s.kernel("look_up", s.filled(0, s.mended ? 16384 : 16385),
                 s.filled()));  // FAULT not-portable
}

}  // namespace

Scenarios call_scenarios() {
  return {SCENARIO(argument_released),      SCENARIO(event_released),
          SCENARIO(released_once_enqueued), SCENARIO(groups_do_not_fit),
          SCENARIO(argument_never_set),     SCENARIO(read_past_the_buffer),
          SCENARIO(argument_too_small),     SCENARIO(large_tile),
          SCENARIO(large_groups),           SCENARIO(large_table)};
}
