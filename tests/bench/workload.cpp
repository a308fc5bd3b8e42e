// The benchmark's applications: workload NAME SIZE LAUNCHES
// Each prints the seconds that its loop took. The benchmark times the whole process as well.

#include <array>
#include <chrono>
#include <map>
#include <random>
#include <string_view>

#include "tests/apps/program.h"

namespace {

constexpr const char* kSource = R"(
  __kernel void sgemm(__global const float* a, __global const float* b, __global float* c, int n, float alpha) {
    __local float left[16][16], right[16][16];
    const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int base = 0; base < n; base += 16) {
      left[y][x] = a[row * n + base + x];
      right[y][x] = b[(base + y) * n + column];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = alpha * sum;
  }
  __kernel void stencil(__global const float* in, __global float* out, int n) {
    const int x = get_global_id(0), y = get_global_id(1);
    out[y * n + x] = 0.25f * (in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] +
                              in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x]);
  }
  __kernel void triple(__global uint* data) { data[get_global_id(0)] *= 3; }
  __kernel void tiny(__global uint* data) { data[get_global_id(0)] += (1 + 0); })";

std::vector<float> noise(size_t count) {
  std::minstd_rand random(static_cast<unsigned>(count));
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 2000) / 1000 - 1;
  return values;
}

void launch_square(const Program& app, cl_kernel kernel, size_t side) {
  const std::array global{side, side};
  const std::array<size_t, 2> local{16, 16};
  require(clEnqueueNDRangeKernel(app.queue, kernel, 2, nullptr, global.data(), local.data(), 0,
                                 nullptr, nullptr),
          "the launch");
}

template <class Step>
void time_loop(const Program& app, long count, long finish_every, Step step) {
  step(0);
  clFinish(app.queue);
  const auto start = std::chrono::steady_clock::now();
  for (long i = 1; i <= count; ++i) {
    step(i);
    if (i % finish_every == 0) clFinish(app.queue);
  }
  clFinish(app.queue);
  std::printf("%.9f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

// Each launch has another factor, so that none repeats an earlier one.
void sgemm(const Program& app, size_t side, long count) {
  const std::vector<float> values = noise(side * side);
  const std::array matrices{app.buffer(values), app.buffer(values), app.buffer(values)};
  cl_kernel kernel = app.kernel("sgemm");
  time_loop(app, count, 16, [&](long i) {
    Program::set_arguments(kernel, matrices[0], matrices[1], matrices[2], static_cast<int>(side),
                           1 + static_cast<float>(i) / 1024);
    launch_square(app, kernel, side);
  });
}

void stencil(const Program& app, size_t side, long count) {
  const std::vector<float> values = noise(side * side);
  const std::array grids{app.buffer(values), app.buffer(values)};
  cl_kernel kernel = app.kernel("stencil");
  time_loop(app, count, 64, [&](long i) {
    Program::set_arguments(kernel, grids.at(i % 2), grids.at(1 - i % 2), static_cast<int>(side));
    launch_square(app, kernel, side);
  });
}

void tiny(const Program& app, size_t items, long count) {
  cl_kernel kernel = app.kernel("tiny", app.buffer(std::vector<unsigned>(items)));
  time_loop(app, count, 256, [&](long /*i*/) { app.launch(kernel, items); });
}

// Two kernels and the host take turns at one buffer.
void relay(const Program& app, size_t items, long count) {
  cl_mem data = app.buffer(std::vector<unsigned>(items));
  cl_kernel often = app.kernel("tiny", data);
  cl_kernel seldom = app.kernel("triple", data);
  time_loop(app, count, 256, [&](long i) {
    app.launch(often, items);
    if (i % 3 == 0) app.launch(seldom, items);
    if (i % 5 == 0)
      clEnqueueFillBuffer(app.queue, data, &i, sizeof i, 0, sizeof i, 0, nullptr, nullptr);
  });
}

// Each step uploads to a new buffer on one queue, and computes and downloads on another.
void pipeline(const Program& app, size_t side, long count) {
  const std::vector<float> values = noise(side * side);
  std::vector<float> results(values.size());
  const size_t bytes = values.size() * sizeof(float);
  cl_command_queue uploads = app.new_queue();
  cl_kernel kernel = app.kernel("stencil");
  time_loop(app, count, 4, [&](long i) {
    cl_mem in = clCreateBuffer(app.context, CL_MEM_READ_ONLY, bytes, nullptr, nullptr);
    cl_mem out = clCreateBuffer(app.context, CL_MEM_WRITE_ONLY, bytes, nullptr, nullptr);
    clEnqueueWriteBuffer(uploads, in, CL_FALSE, 0, bytes, values.data(), 0, nullptr, nullptr);
    clEnqueueWriteBuffer(uploads, in, CL_TRUE, 0, sizeof i, &i, 0, nullptr, nullptr);
    Program::set_arguments(kernel, in, out, static_cast<int>(side));
    launch_square(app, kernel, side);
    clEnqueueReadBuffer(app.queue, out, CL_FALSE, 0, bytes, results.data(), 0, nullptr, nullptr);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
  });
}

void set_argument(const Program& app, size_t items, long count) {
  cl_mem data = app.buffer(std::vector<unsigned>(items));
  cl_kernel kernel = app.kernel("tiny");
  time_loop(app, count, count, [&](long /*i*/) { Program::set_arguments(kernel, data); });
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)(const Program&, size_t, long)> workloads{
      {"sgemm", sgemm}, {"stencil", stencil},   {"tiny", tiny},
      {"relay", relay}, {"pipeline", pipeline}, {"set_argument", set_argument}};
  const auto workload = argc == 4 ? workloads.find(argv[1]) : workloads.end();
  if (workload == workloads.end()) return 2;
  workload->second(Program(kSource), std::strtoul(argv[2], nullptr, 10),
                   std::strtol(argv[3], nullptr, 10));
  return 0;
}
