// Commands that are recorded in a command buffer, and run later.

#include "tests/apps/extensions.h"
#include "tests/apps/host_calls/scene.h"

namespace {

class Commands {
 public:
  explicit Commands(const Scene& scene, cl_command_queue queue)
      : handle_(call<void*>("clCreateCommandBufferKHR", 1U, &queue, kNone, kNone)) {
    std::vector<cl_name_version> extensions(256);
    clGetDeviceInfo(scene.device, CL_DEVICE_EXTENSIONS_WITH_VERSION,
                    extensions.size() * sizeof(cl_name_version), extensions.data(), nullptr);
    for (const cl_name_version& one : extensions)
      takes_properties_ |= std::string_view(one.name) == "cl_khr_command_buffer" &&
                           one.version >= CL_MAKE_VERSION(0, 9, 5);
  }

  cl_uint launch(cl_kernel kernel, const cl_uint* after = nullptr) const {
    cl_uint point = 0;
    ok(call("clCommandNDRangeKernelKHR", handle_, kNone, kNone, kernel, 1U, kNone, &kItems, kNone,
            after ? 1U : 0U, after, &point, kNone));
    return point;
  }

  template <class... Own>
  void record(const char* name, Own... own) const {
    ok(takes_properties_ ? call(name, handle_, kNone, kNone, own..., 0U, kNone, kNone, kNone)
                         : call(name, handle_, kNone, own..., 0U, kNone, kNone, kNone));
  }

  void clear(cl_mem memory, size_t size) const {
    static constexpr int kZero = 0;
    record("clCommandFillBufferKHR", memory, &kZero, sizeof kZero, size_t{0}, size);
  }

  cl_event run(cl_event after = nullptr) const {
    cl_event done = nullptr;
    ok(call("clFinalizeCommandBufferKHR", handle_));
    ok(call("clEnqueueCommandBufferKHR", 0U, kNone, handle_, after ? 1U : 0U,
            after ? &after : nullptr, &done));
    return done;
  }

 private:
  void* handle_;
  bool takes_properties_ = false;
};

void recorded_launch_not_awaited(const Scene& s) {
  cl_mem out = s.filled();
  const Commands commands(s, s.other);
  commands.launch(s.kernel("twice", s.filled(), out));  // FAULT command-race
  cl_event done = commands.run();                       // FAULT command-race
  if (s.mended) ok(clWaitForEvents(1, &done));
  std::ignore = s.digest(out, kItems);  // FAULT command-race
}

void recorded_without_sync_point(const Scene& s) {
  cl_command_queue loose = s.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem middle = s.filled();
  const Commands commands(s, loose);
  const cl_uint made =
      commands.launch(s.kernel("twice", s.filled(), middle));  // FAULT command-race
  cl_kernel second = s.kernel("move", middle, s.filled());
  commands.launch(second, s.mended ? &made : nullptr);  // FAULT command-race
  commands.run();
  ok(clFinish(loose));
}

void recorded_run_does_not_wait(const Scene& s) {
  cl_mem in = s.filled();
  const Commands commands(s, s.queue);
  commands.record("clCommandCopyBufferKHR", in, s.empty(), size_t{0},  // FAULT command-race
                  size_t{0}, kBytes);
  cl_event filled = s.fill(in, 0, kBytes, s.other);  // FAULT command-race
  commands.run(s.mended ? filled : nullptr);         // FAULT command-race
}

void recorded_fill_is_short(const Scene& s) {
  cl_mem total = s.empty();  // FAULT uninitialized-read
  const Commands commands(s, s.queue);
  commands.clear(total, s.mended ? kBytes : kItems);    // FAULT uninitialized-read
  commands.launch(s.kernel("add", s.filled(), total));  // FAULT uninitialized-read
  commands.run();
  std::ignore = s.digest(total, kItems);
}

void recorded_and_then_released(const Scene& s) {
  cl_mem middle = s.empty();
  cl_mem out = s.empty();
  const Commands commands(s, s.queue);
  commands.clear(middle, kBytes);
  commands.record("clCommandBarrierWithWaitListKHR");
  commands.launch(s.kernel("twice", middle, out));
  ok(clReleaseMemObject(middle));
  commands.run();
  std::ignore = s.digest(out, kItems);
}

}  // namespace

Scenarios command_buffer_scenarios() {
  return {SCENARIO(recorded_launch_not_awaited), SCENARIO(recorded_without_sync_point),
          SCENARIO(recorded_run_does_not_wait), SCENARIO(recorded_fill_is_short),
          SCENARIO(recorded_and_then_released)};
}
