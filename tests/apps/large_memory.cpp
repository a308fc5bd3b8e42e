// Applications that need much memory or many launches: large_memory SCENARIO MIB COUNT

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <string_view>
#include <utility>

#include "tests/apps/program.h"

namespace {

constexpr const char* kSource = R"(
#define I get_global_id(0)
__kernel void bump(__global uint* all, uint from, uint to, uint step) {
  all[to + I] = all[from + I] + step + (1 + 0);
  /* stray */
}
__kernel void rewrite(__global volatile uint* all, uint from, uint to, uint step) {
  all[to + I] = all[to + I];
  if (I == 0) all[from] = step;
}
__kernel void set_last(__global uchar* all, uint last, uint step) { all[last] = step; }
__kernel void wave(__global float* all, uint at, float phase) { all[at + I] = 2 + sin(phase + I); }
)";

constexpr cl_uint kItems = 40'000;

// Every kind of write, at random places in one buffer whose size is no multiple of anything.
void scattered(const Program& app, size_t bytes, cl_uint steps) {
  bytes += 1003;
  cl_mem all = app.zeros(bytes);
  const std::vector<cl_uint> upload(kItems, 7);
  cl_kernel bump = app.kernel("bump");
  cl_kernel rewrite = app.kernel("rewrite");
  cl_kernel set_last = app.kernel("set_last");
  std::minstd_rand random(steps);
  // So few that writes often meet. They start anywhere within a page.
  const auto place = [&](cl_uint half) {
    return static_cast<cl_uint>((half * 4 + random() % 4) * (bytes / 4 / 8) + random() % 1000);
  };
  for (cl_uint step = 0; step < steps; ++step) {
    const cl_uint from = place(step % 2);
    const cl_uint to = place(1 - step % 2);
    const cl_uint zero = 0;
    if (step % 5 == 1)
      clEnqueueWriteBuffer(app.queue, all, CL_TRUE, size_t{4} * from, size_t{4} * kItems,
                           upload.data(), 0, nullptr, nullptr);
    if (step % 5 == 3)
      clEnqueueFillBuffer(app.queue, all, &zero, 4, size_t{4} * place(0), size_t{8} * kItems, 0,
                          nullptr, nullptr);
    cl_kernel kernel = step % 4 == 2 ? rewrite : bump;
    Program::set_arguments(kernel, all, from, to, step);
    app.launch(kernel, kItems);
    if (step % 8 != 7) continue;
    Program::set_arguments(set_last, all, static_cast<cl_uint>(bytes - 1), step);
    app.launch(set_last, 1);
  }
  std::printf("%u\n", app.digest(all, bytes / 4));
}

// Every byte of one buffer changes in each launch.
void dense(const Program& app, size_t bytes, cl_uint steps) {
  cl_mem all = app.zeros(bytes);
  cl_kernel bump = app.kernel("bump");
  for (cl_uint step = 0; step < steps; ++step) {
    Program::set_arguments(bump, all, 0, 0, step);
    app.launch(bump, bytes / 4);
  }
  std::printf("%u\n", app.digest(all, bytes / 4));
}

// Devices round these differently.
void rounded(const Program& app, size_t bytes, cl_uint steps) {
  cl_mem all = app.zeros(bytes);
  for (cl_uint step = 0; step < steps; ++step)
    app.launch(app.kernel("wave", all, step * kItems, static_cast<float>(step)), kItems);
  clFinish(app.queue);
}

void behind_a_user_event(const Program& app, size_t /*bytes*/, cl_uint steps) {
  cl_mem all = app.zeros(4);
  cl_kernel bump = app.kernel("bump", all, 0, 0, 0);
  cl_event gate = clCreateUserEvent(app.context, nullptr);
  clEnqueueBarrierWithWaitList(app.queue, 1, &gate, nullptr);
  for (cl_uint step = 0; step < steps; ++step) app.launch(bump, 1);
  clSetUserEventStatus(gate, CL_COMPLETE);
  std::printf("%u\n", app.digest(all, 1));
}

// A quick loop in which launches have events at times, and the buffer and the queue are replaced
// while they are in use.
void restless(const Program& app, size_t /*bytes*/, cl_uint steps) {
  constexpr size_t kBytes = 50'004;
  constexpr size_t kFewItems = 64;
  cl_command_queue queue = app.queue;
  cl_mem all = app.zeros(kBytes);
  cl_kernel bump = app.kernel("bump");
  cl_event last = nullptr;
  for (cl_uint step = 0; step < steps; ++step) {
    const auto at = static_cast<cl_uint>(step * kFewItems % 12'000);
    Program::set_arguments(bump, all, at, at, step);
    cl_event earlier = std::exchange(last, nullptr);
    require(clEnqueueNDRangeKernel(queue, bump, 1, nullptr, &kFewItems, nullptr, earlier ? 1 : 0,
                                   earlier ? &earlier : nullptr, step % 11 < 3 ? &last : nullptr),
            "bump");
    if (earlier && step % 5 == 0) require(clWaitForEvents(1, &earlier), "clWaitForEvents");
    if (earlier) clReleaseEvent(earlier);
    // A pause leaves the launches so far to the layer's own thread.
    if (step < 10'000 && step % 61 == 0) usleep(3000);
    if (step % 101 != 100) continue;
    cl_mem next = clCreateBuffer(app.context, CL_MEM_READ_WRITE, kBytes, nullptr, nullptr);
    clEnqueueCopyBuffer(queue, all, next, 0, 0, kBytes, 0, nullptr, nullptr);
    clReleaseMemObject(std::exchange(all, next));
    if (step < steps / 2) continue;
    clFinish(queue);
    if (queue != app.queue) clReleaseCommandQueue(queue);
    queue = app.new_queue();
  }
  clFinish(queue);
  std::printf("%u\n", app.digest(all, kBytes / 4));
}

int write_watches() {
  int count = 0;
  std::error_code closed;
  for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd"))
    count += std::filesystem::read_symlink(open, closed) == "anon_inode:[userfaultfd]" ? 1 : 0;
  return count;
}

// Counts the watches in a forked child, and once a large buffer has gone while launches go on.
void outlives_a_buffer(const Program& app, size_t bytes, cl_uint steps) {
  cl_mem large = app.zeros(bytes);
  cl_kernel bump = app.kernel("bump", large, 0, 0, 0);
  for (int step = 0; step < 8; ++step) app.launch(bump, 1);
  clFinish(app.queue);
  if (fork() == 0) std::_Exit(write_watches());
  int in_child = 0;
  wait(&in_child);
  Program::set_arguments(bump, app.zeros(4));
  clReleaseMemObject(large);
  for (cl_uint step = 0; step < steps && write_watches() > 0; ++step) {
    app.launch(bump, 1);
    clFinish(app.queue);
  }
  std::printf("%d %d\n", WEXITSTATUS(in_child), write_watches());
}

// Launches for a while, then counts the buffers that it can still get and use.
void takes_all_memory(const Program& app, size_t bytes, cl_uint steps) {
  dense(app, bytes / 4, steps);
  const cl_uint zero = 0;
  int count = 0;
  for (cl_mem more = nullptr;
       (more = clCreateBuffer(app.context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr)) &&
       clEnqueueFillBuffer(app.queue, more, &zero, 4, 0, 4, 0, nullptr, nullptr) == CL_SUCCESS &&
       clFinish(app.queue) == CL_SUCCESS;)
    ++count;
  std::printf("%d\n", count);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)(const Program&, size_t, cl_uint)> scenarios{
      {"scattered", scattered},
      {"dense", dense},
      {"rounded", rounded},
      {"behind_a_user_event", behind_a_user_event},
      {"restless", restless},
      {"outlives_a_buffer", outlives_a_buffer},
      {"takes_all_memory", takes_all_memory}};
  const auto scenario = argc == 4 ? scenarios.find(argv[1]) : scenarios.end();
  if (scenario == scenarios.end()) return 2;
  scenario->second(Program(kSource), std::strtoul(argv[2], nullptr, 10) << 20,
                   static_cast<cl_uint>(std::strtoul(argv[3], nullptr, 10)));
  return 0;
}
