// Commands that race, and the ways of ordering them.

#include <future>
#include <thread>

#include "tests/apps/host_calls/scene.h"

namespace {

void flush_is_no_wait(const Scene& s) {
  cl_mem out = s.filled();
  cl_event made = s.run(s.kernel("twice", s.filled(), out), s.other);  // FAULT command-race
  if (s.mended) ok(clWaitForEvents(1, &made));
  std::ignore = s.digest(out, kItems);  // FAULT command-race
}

void halves_overlap(const Scene& s) {
  cl_kernel twice = s.kernel("twice", s.filled(), s.filled());
  s.run(twice, s.queue, nullptr, s.mended ? 512 : 516);  // FAULT command-race
  s.run(twice, s.other, nullptr, 512, 512);              // FAULT command-race
}

// Only the data tells the two forms apart.
void scatters_meet(const Scene& s) {
  std::vector<int> upper = Scene::ramp(512);
  for (int& place : upper) place += s.mended ? 512 : 511;
  cl_mem out = s.filled();
  s.run(s.kernel("scatter", s.filled(0, 512), out), s.queue, nullptr, 512);  // FAULT command-race
  s.run(s.kernel("scatter", s.buffer(upper), out), s.other, nullptr, 512);   // FAULT command-race
}

void sub_buffers_overlap(const Scene& s) {
  cl_mem whole = s.filled(0, 2 * kItems);
  s.fill(Scene::part_of(whole, 0, kBytes), 0, kBytes);             // FAULT command-race
  s.fill(whole, s.mended ? kBytes : kBytes - 8, kBytes, s.other);  // FAULT command-race
}

void columns_overlap(const Scene& s) {
  static const std::vector<int> values = Scene::ramp();
  cl_mem grid = s.filled();
  const auto write_from = [&](size_t left, cl_command_queue on) {
    const std::array<size_t, 3> origin{left, 0, 0};
    const std::array<size_t, 3> start{};
    const std::array<size_t, 3> region{64, 32, 1};
    ok(clEnqueueWriteBufferRect(on, grid, CL_FALSE, origin.data(), start.data(), region.data(), 128,
                                0, 64, 0, values.data(), 0, nullptr, nullptr));
  };
  write_from(0, s.queue);                   // FAULT command-race
  write_from(s.mended ? 64 : 60, s.other);  // FAULT command-race
}

void image_filled_while_read(const Scene& s) {
  cl_mem picture = s.image(Scene::ramp().data());
  const cl_int4 colour{};
  const std::array<size_t, 3> origin{0, s.mended ? 16U : 15U, 0};
  const std::array<size_t, 3> region{32, 16, 1};
  s.run(s.kernel("sample", picture, s.filled()), s.other, nullptr, 512);  // FAULT command-race
  ok(clEnqueueFillImage(s.queue, picture, &colour, origin.data(),         // FAULT command-race
                        region.data(), 0, nullptr, nullptr));
}

void unmap_not_awaited(const Scene& s) {
  cl_mem in = s.filled();
  s.unmap(in, s.map(in, CL_MAP_WRITE));  // FAULT command-race
  if (s.mended) s.finish();
  s.run(s.kernel("twice", in, s.filled()), s.other);  // FAULT command-race
}

void marker_comes_too_soon(const Scene& s) {
  cl_mem data = s.filled();
  cl_event marker = nullptr;
  ok(clEnqueueMarkerWithWaitList(s.queue, 0, nullptr, &marker));
  s.fill(data, 0, kBytes);  // FAULT command-race
  if (s.mended) ok(clEnqueueMarkerWithWaitList(s.queue, 0, nullptr, &marker));
  s.fill(data, 0, 4, s.other, marker);  // FAULT command-race
}

void one_gate_for_both(const Scene& s) {
  cl_mem data = s.filled();
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  cl_event first = s.fill(data, 0, kBytes, s.queue, gate);    // FAULT command-race
  s.fill(data, 0, kBytes, s.other, s.mended ? first : gate);  // FAULT command-race
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
}

void thread_ends_unfinished(const Scene& s) {
  cl_mem data = s.filled();
  std::thread([&] {
    s.fill(data, 0, kBytes, s.other);
    if (s.mended) ok(clFinish(s.other));
  }).join();
  s.copy(data, s.filled());  // FAULT command-race
}

void last_step_not_awaited(const Scene& s) {
  constexpr size_t kLarge = 1 << 16;
  cl_mem total = s.filled(0, kLarge);
  cl_kernel add = s.kernel("add", s.filled(0, kLarge), total);
  for (int step = 0; step < 70; ++step) {
    s.finish();
    s.run(add, s.other, nullptr, kLarge);  // FAULT command-race
  }
  if (s.mended) s.finish();
  std::ignore = s.digest(total, kLarge);  // FAULT command-race
}

void queue_is_out_of_order(const Scene& s) {
  cl_command_queue loose = s.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem middle = s.filled();
  s.run(s.kernel("twice", s.filled(), middle), loose);  // FAULT command-race
  if (s.mended) ok(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  s.copy(middle, s.filled(), loose);  // FAULT command-race
  ok(clFinish(loose));
}

void ordered_by_polling(const Scene& s) {
  cl_mem data = s.filled();
  cl_event done = s.fill(data, 0, kBytes, s.other);
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE; std::this_thread::yield())
    ok(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  s.fill(data, 0, kBytes);
}

void ordered_by_a_callback(const Scene& s) {
  static std::promise<void> called;
  cl_mem data = s.filled();
  ok(clSetEventCallback(
      s.fill(data, 0, kBytes, s.other), CL_COMPLETE,
      [](cl_event /*event*/, cl_int /*status*/, void* /*data*/) { called.set_value(); }, nullptr));
  called.get_future().wait();
  s.fill(data, 0, kBytes);
}

void atomics_need_no_order(const Scene& s) {
  cl_kernel count = s.kernel("count", s.filled());
  s.run(count, s.queue);
  s.run(count, s.other);
}

}  // namespace

Scenarios order_scenarios() {
  return {SCENARIO(flush_is_no_wait),      SCENARIO(halves_overlap),
          SCENARIO(scatters_meet),         SCENARIO(sub_buffers_overlap),
          SCENARIO(columns_overlap),       SCENARIO(image_filled_while_read),
          SCENARIO(unmap_not_awaited),     SCENARIO(marker_comes_too_soon),
          SCENARIO(one_gate_for_both),     SCENARIO(thread_ends_unfinished),
          SCENARIO(last_step_not_awaited), SCENARIO(queue_is_out_of_order),
          SCENARIO(ordered_by_polling),    SCENARIO(ordered_by_a_callback),
          SCENARIO(atomics_need_no_order)};
}
