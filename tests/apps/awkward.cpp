// An application that does what makes a layer's life hard: awkward SCENARIO [NUMBER]

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <map>
#include <string_view>
#include <thread>

#include "tests/apps/program.h"

namespace {

constexpr size_t kItems = 1 << 15;
constexpr const char* kSource = R"(
  __kernel void bump(__global uint* data) { data[get_global_id(0)] += (1 + 0); }
  __kernel void wild(__global uint* data) { data[get_global_id(0) + 0x1000000000ul] = 1; }
  __kernel void spin(volatile __global uint* data) {
  #ifdef POCL_DEVICE_ADDRESS_BITS
    while (data[0] != 12345) {}
  #endif
  })";

struct Application : Program {
  Application() : Program(kSource) {}

  void bump_and_print(int times = 3) const {
    for (int i = 0; i < times; ++i) launch(bump, kItems);
    std::printf("%u\n", digest(data, kItems));
    std::fflush(stdout);
  }

  cl_mem data = buffer(std::vector<unsigned>(kItems, 1));
  cl_kernel bump = kernel("bump", data);
};

void plain(int times) { Application().bump_and_print(times); }

// Launches until standard input closes, and checks its own result.
void until_told(int /*unused*/) {
  const Application app;
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  unsigned launches = 0;
  for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) != 0; ++launches) {
    app.launch(app.bump, kItems);
    require(app.digest(app.data, 1) == launches + 2 ? CL_SUCCESS : -1, "the result");
    usleep(2000);
  }
  std::printf("%u\n", launches);
}

void forks(int /*unused*/) {
  const Application app;
  app.bump_and_print();
  const pid_t child = fork();
  if (child == 0) std::exit(7);  // NOLINT(concurrency-mt-unsafe)
  int status = 0;
  waitpid(child, &status, 0);
  std::printf("child %d\n", WEXITSTATUS(status));
  app.bump_and_print();
}

void execs(int /*unused*/) {
  Application().bump_and_print();
  execl("/proc/self/exe", "awkward", "plain", "2", nullptr);
}

void closes_descriptors(int /*unused*/) {
  const Application app;
  app.bump_and_print();
  for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
  // Whatever had these numbers must not write to their new owner.
  FILE* own = std::tmpfile();
  for (int descriptor = 4; descriptor < 1000; ++descriptor) dup2(fileno(own), descriptor);
  for (int descriptor = 100; descriptor < 200; ++descriptor) close(descriptor);
  app.bump_and_print();
  usleep(300'000);
  app.bump_and_print();
  std::printf("own file %ld, descriptor %d\n", lseek(fileno(own), 0, SEEK_END),
              fcntl(700, F_GETFD));
}

void waits_for_children(int /*unused*/) {
  static std::atomic<int> signals = 0;
  std::signal(SIGCHLD, [](int) { ++signals; });
  Application().bump_and_print();
  const int waited = wait(nullptr);
  std::printf("wait %d, no child %d, signals %d\n", waited, errno == ECHILD ? 1 : 0,
              signals.load());
}

void ignores_children(int /*unused*/) {
  std::signal(SIGCHLD, SIG_IGN);
  plain(3);
}

void has_few_descriptors(int spare) {
  const int next = open("/dev/null", O_RDONLY);
  close(next);
  const rlimit limit{static_cast<rlim_t>(next + spare), static_cast<rlim_t>(next + spare)};
  setrlimit(RLIMIT_NOFILE, &limit);
  plain(3);
}

void exits_from_a_thread(int /*unused*/) {
  const Application app;
  app.bump_and_print();
  std::thread([] { std::exit(5); }).join();  // NOLINT(concurrency-mt-unsafe)
}

void exits_with_work_queued(int /*unused*/) {
  const Application app;
  app.bump_and_print(1);
  for (int i = 0; i < 50; ++i) app.launch(app.bump, kItems);
}

// The download's memory goes as the program ends, like a large block of the heap.
void exits_with_a_download_queued(int from_svm) {
  const Application app;
  constexpr size_t kBytes = kItems * sizeof(unsigned);
  void* results = mmap(nullptr, kBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void* svm = from_svm ? clSVMAlloc(app.context, 0, kBytes, 0) : nullptr;
  for (int upload = 0; svm && upload < 40; ++upload)
    clEnqueueSVMMemcpy(app.queue, CL_FALSE, svm, results, kBytes, 0, nullptr, nullptr);
  clFinish(app.queue);
  app.launch(app.bump, kItems);
  require(svm ? clEnqueueSVMMemcpy(app.queue, CL_FALSE, results, svm, kBytes, 0, nullptr, nullptr)
              : clEnqueueReadBuffer(app.queue, app.data, CL_FALSE, 0, kBytes, results, 0, nullptr,
                                    nullptr),
          "the download");
  clFlush(app.queue);
  mprotect(results, kBytes, PROT_NONE);
}

void exits_behind_a_user_event(int /*unused*/) {
  const Application app;
  app.bump_and_print(1);
  cl_event never = clCreateUserEvent(app.context, nullptr);
  require(
      clEnqueueNDRangeKernel(app.queue, app.bump, 1, nullptr, &kItems, nullptr, 1, &never, nullptr),
      "the launch");
}

void gets_signal(int number) {
  Application().bump_and_print();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// As a failed assertion does, at once and with no exit handlers.
void ends_at_a_result(int /*unused*/) {
  const Application app;
  app.launch(app.bump, kItems);
  std::_Exit(app.digest(app.data, 1) == 2 ? 0 : 1);
}

void runs_wild(int /*unused*/) {
  const Application app;
  app.launch(app.kernel("wild", app.data), 64);
  app.bump_and_print();
}

void launches_small_then_large(int /*unused*/) {
  const Application app;
  for (int i = 0; i < 3; ++i) app.launch(app.kernel("bump", app.zeros(64)), 16);
  // It must not compress well.
  std::vector<unsigned> noise(kItems, 1);
  for (size_t i = 1; i < kItems; ++i) noise[i] = noise[i - 1] * 1664525 + 1013904223;
  app.launch(app.kernel("bump", app.buffer(noise)), kItems);
  clFinish(app.queue);
}

// Each worker inherits whatever the layer's thread has open, and lives until its parent ends.
void forks_workers(int /*unused*/) {
  const Application app;
  std::array<int, 2> alive{};
  require(pipe(alive.data()), "pipe");
  cl_kernel bump = app.kernel("bump", app.zeros(size_t{8} << 20));
  for (int i = 0; i < 48; ++i) {
    if (i % 4 == 0) app.launch(bump, kItems);
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    if (fork() != 0) continue;
    close(alive[1]);
    char byte = 0;
    std::_Exit(static_cast<int>(read(alive[0], &byte, 1)));
  }
  clFinish(app.queue);
}

// Its second launch goes through a library that it has opened by name, as ctypes does.
void opens_the_loader_too(int /*unused*/) {
  const Application app;
  const auto launch = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(
      dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clEnqueueNDRangeKernel"));
  app.launch(app.bump, kItems);
  require(launch(app.queue, app.bump, 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr),
          "launching");
  app.bump_and_print(1);
}

void hangs_the_shadow(int /*unused*/) {
  const Application app;
  cl_kernel spin = app.kernel("spin", app.data);
  app.launch(spin, 1);
  app.launch(spin, 1);
  app.bump_and_print();
}

void gives_up_on_a_launch(int /*unused*/) {
  const Application app;
  app.bump_and_print();
  app.launch(app.kernel("spin", app.data), 1);
  require(clFlush(app.queue), "clFlush");
  std::this_thread::sleep_for(std::chrono::seconds(2));
  _exit(0);
}

void launches_from_a_callback(int /*unused*/) {
  static const Application app;
  static std::atomic<bool> done = false;
  cl_event event = nullptr;
  require(clEnqueueTask(app.queue, app.bump, 0, nullptr, &event), "clEnqueueTask");
  const auto callback = [](cl_event finished, cl_int status, void* other_queue) {
    cl_command_type type = 0;
    clGetEventInfo(finished, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    std::printf("callback %d, type %x\n", status, type);
    app.launch(app.bump, kItems, static_cast<cl_command_queue>(other_queue));
    done = true;
  };
  cl_command_queue other = app.new_queue();
  require(clSetEventCallback(event, CL_COMPLETE, callback, other), "clSetEventCallback");
  clReleaseEvent(event);
  clFinish(app.queue);
  while (!done) usleep(1000);
  clFinish(other);
  app.bump_and_print(0);
}

// Some drivers never call back for a cancelled launch, and then reuse its event's address.
void cancels_a_launch_with_a_callback(int rounds) {
  const Application app;
  app.bump_and_print(1);
  cl_mem unused = app.buffer(std::vector<unsigned>(kItems));
  cl_kernel kernel = app.kernel("bump", unused);
  int wrong = 0;
  for (int round = 0; round < rounds; ++round) {
    cl_event gate = clCreateUserEvent(app.context, nullptr);
    cl_event cancelled = nullptr;
    require(clEnqueueTask(app.new_queue(), kernel, 1, &gate, &cancelled), "clEnqueueTask");
    clSetEventCallback(
        cancelled, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr);
    clSetUserEventStatus(gate, -1);
    usleep(20'000);
    clReleaseEvent(cancelled);
    clReleaseEvent(gate);
    usleep(20'000);
    std::array<cl_event, 64> writes{};
    for (cl_event& event : writes)
      clEnqueueWriteBuffer(app.queue, app.data, CL_TRUE, 0, sizeof round, &round, 0, nullptr,
                           &event);
    for (cl_event event : writes) {
      cl_command_type type = 0;
      clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
      wrong += type == CL_COMMAND_WRITE_BUFFER ? 0 : 1;
      clReleaseEvent(event);
    }
  }
  std::printf("%d events gave another command's type\n", wrong);
  app.bump_and_print(1);
}

void makes_invalid_calls(int /*unused*/) {
  const Application app;

  const std::array<size_t, 3> odd{7, 1, 1};
  const std::array<size_t, 3> huge{1 << 20, 1, 1};
  cl_event none = nullptr;
  cl_int status = CL_SUCCESS;
  const auto launch = [&](cl_uint dimensions, const size_t* global, const size_t* local) {
    return clEnqueueNDRangeKernel(app.queue, app.bump, dimensions, nullptr, global, local, 0,
                                  nullptr, &none);
  };
  for (const cl_int result :
       {clSetKernelArg(app.bump, 9, sizeof(cl_mem), &app.data),
        clSetKernelArg(app.bump, 0, 3, &app.data),
        clSetKernelArg(nullptr, 0, sizeof(cl_mem), &app.data), launch(0, &kItems, nullptr),
        launch(4, huge.data(), nullptr), launch(1, &kItems, odd.data()),
        launch(1, huge.data(), huge.data()),

        clEnqueueNDRangeKernel(app.queue, app.bump, 1, nullptr, &kItems, nullptr, 0, &none,
                               nullptr),
        clEnqueueWriteBuffer(app.queue, nullptr, CL_TRUE, 0, 4, &status, 0, nullptr, nullptr),
        clBuildProgram(app.program, 1, nullptr, "", nullptr, nullptr), clReleaseKernel(nullptr)})
    std::printf("%d ", result);
  std::printf("%d ", clCreateBuffer(app.context, 0, 0, nullptr, &status) == nullptr ? status : 0);
  std::printf("%d %d\n", clCreateKernel(app.program, "absent", &status) == nullptr ? status : 0,
              none == nullptr ? 0 : 1);
  app.bump_and_print();
}

void leaves_an_argument_unset(int /*unused*/) {
  const Application app;
  std::printf("%d\n", clEnqueueTask(app.queue, app.kernel("bump"), 0, nullptr, nullptr));
  app.bump_and_print();
}

void initialises_a_layer(int /*unused*/) {
  using Initialise = cl_int (*)(cl_uint, const cl_icd_dispatch*, cl_uint*, const cl_icd_dispatch**);
  void* layer = dlopen(std::getenv("LAYER"), RTLD_NOW);  // NOLINT(concurrency-mt-unsafe)
  const cl_icd_dispatch next{};
  const cl_icd_dispatch* table = nullptr;
  cl_uint entries = sizeof next / sizeof(void*);
  std::printf(
      "raised %lu, status %d\n", getauxval(AT_SECURE),
      reinterpret_cast<Initialise>(dlsym(layer, "clInitLayer"))(entries, &next, &entries, &table));
}

// Sixteen threads launch on, and write to, four buffers through three queues.
void shares_everything(int seconds) {
  const Application app;
  const std::array queues{app.queue, app.new_queue(), app.new_queue()};
  std::array<cl_mem, 4> buffers{};
  for (cl_mem& buffer : buffers) buffer = app.buffer(std::vector<unsigned>(1024));
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  std::atomic<unsigned> launches = 0;
  std::vector<std::jthread> threads;
  for (unsigned id = 0; id < 16; ++id) {
    threads.emplace_back([&, id, kernel = app.kernel("bump")] {
      for (unsigned step = id; std::chrono::steady_clock::now() < end; step += id + 1, ++launches) {
        cl_command_queue queue = queues.at(step % queues.size());
        cl_mem buffer = buffers.at(step / 3 % buffers.size());
        Program::set_arguments(kernel, buffer);
        app.launch(kernel, 1024, queue);
        require(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof step, &step, 0, nullptr,
                                     nullptr),
                "the write");
      }
    });
  }
  threads.clear();
  std::printf("%u\n", launches.load());
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)(int)> scenarios{
      {"plain", plain},
      {"until_told", until_told},
      {"forks", forks},
      {"execs", execs},
      {"closes_descriptors", closes_descriptors},
      {"waits_for_children", waits_for_children},
      {"ignores_children", ignores_children},
      {"has_few_descriptors", has_few_descriptors},
      {"exits_from_a_thread", exits_from_a_thread},
      {"exits_with_work_queued", exits_with_work_queued},
      {"exits_with_a_download_queued", exits_with_a_download_queued},
      {"exits_behind_a_user_event", exits_behind_a_user_event},
      {"gets_signal", gets_signal},
      {"ends_at_a_result", ends_at_a_result},
      {"runs_wild", runs_wild},
      {"launches_small_then_large", launches_small_then_large},
      {"forks_workers", forks_workers},
      {"opens_the_loader_too", opens_the_loader_too},
      {"hangs_the_shadow", hangs_the_shadow},
      {"gives_up_on_a_launch", gives_up_on_a_launch},
      {"launches_from_a_callback", launches_from_a_callback},
      {"cancels_a_launch_with_a_callback", cancels_a_launch_with_a_callback},
      {"makes_invalid_calls", makes_invalid_calls},
      {"leaves_an_argument_unset", leaves_an_argument_unset},
      {"initialises_a_layer", initialises_a_layer},
      {"shares_everything", shares_everything}};
  const auto scenario = argc > 1 ? scenarios.find(argv[1]) : scenarios.end();
  if (scenario == scenarios.end()) return 2;
  scenario->second(argc > 2 ? static_cast<int>(std::strtol(argv[2], nullptr, 10)) : 3);
  return 0;
}
