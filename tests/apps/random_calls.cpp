// Makes a random but valid sequence of calls, and prints all that it reads: random_calls SEED STEPS

#include <algorithm>
#include <array>
#include <random>

#include "tests/apps/program.h"

namespace {

constexpr const char* kSource = R"(
  __kernel void mix_in(__global const uint* from, __global uint* to, uint salt) {
    to[get_global_id(0)] = to[get_global_id(0)] * 5 + (from[get_global_id(0)] ^ salt);
  })";

struct Buffer {
  cl_mem memory;
  size_t words;
};

class Sequence : Program {
 public:
  explicit Sequence(unsigned seed) : Program(kSource), random_(seed) {
    for (Buffer& buffer : buffers_) buffer = fresh();
  }

  void step() {
    constexpr std::array kSteps{
        &Sequence::launch_one,   &Sequence::launch_one,  &Sequence::launch_one,
        &Sequence::launch_gated, &Sequence::write,       &Sequence::fill,
        &Sequence::copy,         &Sequence::map,         &Sequence::read,
        &Sequence::replace,      &Sequence::change_queue};
    (this->*kSteps.at(below(kSteps.size())))();
  }

  void finish() {
    for (const Buffer& buffer : buffers_) std::printf("%u\n", digest(buffer.memory, buffer.words));
  }

 private:
  unsigned below(size_t limit) { return static_cast<unsigned>(random_() % limit); }
  Buffer& any() { return buffers_.at(below(buffers_.size())); }

  // Small ones travel through the socket, and large ones through shared memory.
  Buffer fresh() {
    const size_t words = below(2) == 0 ? 256 : 32768;
    return {buffer(std::vector<unsigned>(words, below(1000))), words};
  }

  cl_event enqueue(cl_uint waits, const cl_event* list) {
    const Buffer from = any();
    const Buffer to = any();
    const size_t offset = size_t{64} * below(3);
    const size_t size = std::min(from.words, to.words) - 128;
    const size_t local = 64;
    set_arguments(kernel_, from.memory, to.memory, below(100));
    cl_event event = nullptr;
    require(clEnqueueNDRangeKernel(queue, kernel_, 1, &offset, &size, &local, waits, list, &event),
            "the launch");
    return event;
  }

  void launch_one() { clReleaseEvent(enqueue(0, nullptr)); }

  void launch_gated() {
    cl_event gate = clCreateUserEvent(context, nullptr);
    cl_event event = enqueue(1, &gate);
    launch_one();
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFlush(queue);
    require(clWaitForEvents(1, &event), "clWaitForEvents");
    cl_command_type type = 0;
    cl_int status = 1;
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    std::printf("event %x %d\n", type, status);
    clReleaseEvent(event);
    clReleaseEvent(gate);
  }

  void write() {
    const unsigned value = below(1000);
    const size_t at = below(256) * sizeof value;
    require(clEnqueueWriteBuffer(queue, any().memory, CL_TRUE, at, sizeof value, &value, 0, nullptr,
                                 nullptr),
            "the write");
  }

  void fill() {
    const unsigned value = below(1000);
    require(
        clEnqueueFillBuffer(queue, any().memory, &value, sizeof value, 0, 512, 0, nullptr, nullptr),
        "the fill");
  }

  void copy() {
    cl_mem from = any().memory;
    require(clEnqueueCopyBuffer(queue, from, any().memory, 0, 512, 512, 0, nullptr, nullptr),
            "the copy");
  }

  void map() {
    cl_mem memory = any().memory;
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 1024,
                                      0, nullptr, nullptr, &status);
    require(status, "the map");
    static_cast<unsigned*>(mapped)[below(256)] += 1;
    require(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr), "the unmap");
  }

  void read() {
    const Buffer& buffer = any();
    std::printf("%u\n", digest(buffer.memory, buffer.words));
  }

  void replace() {
    Buffer& buffer = any();
    clReleaseMemObject(buffer.memory);
    buffer = fresh();
  }

  void change_queue() {
    // rusticl 22's clFinish waits only for commands that have not been flushed.
    clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr);
    clFinish(queue);
    clReleaseCommandQueue(queue);
    queue = new_queue();
  }

  std::mt19937 random_;
  std::array<Buffer, 4> buffers_{};
  cl_kernel kernel_ = kernel("mix_in");
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  Sequence sequence(static_cast<unsigned>(std::strtoul(argv[1], nullptr, 10)));
  for (long steps = std::strtol(argv[2], nullptr, 10); steps > 0; --steps) sequence.step();
  sequence.finish();
  return 0;
}
