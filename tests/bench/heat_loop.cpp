// A simulation's time loop: heat_loop SIDE STEPS [ARENA_MIB]
// Each step is a stencil between two grids, and every eighth also sums the rows. With ARENA_MIB,
// the grids are slices of one large buffer, as machine-learning runtimes arrange their memory.

#include <array>
#include <chrono>
#include <numeric>
#include <random>

#include "tests/apps/program.h"

namespace {

constexpr const char* kSource = R"(
__kernel void diffuse(__global const float* from, ulong from_at, __global float* to, ulong to_at, int n, int step) {
  const int x = get_global_id(0), y = get_global_id(1);
  __global const float* in = from + from_at;
  const float gain = 0.25f;
  to[to_at + y * n + x] = gain * (in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] +
                                  in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x]);
}
__kernel void row_sums(__global const float* grid, ulong at, __global float* sums, int n) {
  __local float part[64];
  const int me = get_local_id(0), row = get_group_id(0);
  float sum = 0.0f;
  for (int x = me; x < n; x += 64) sum += grid[at + row * n + x];
  part[me] = sum;
  for (int half_way = 32; half_way > 0; half_way /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < half_way) part[me] += part[me + half_way];
  }
  if (me == 0) sums[row] = part[0];
})";

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const size_t side = std::strtoul(argv[1], nullptr, 10);
  const size_t steps = std::strtoul(argv[2], nullptr, 10);
  const size_t arena = argc > 3 ? std::strtoul(argv[3], nullptr, 10) << 20 : 0;
  const size_t bytes = side * side * sizeof(float);
  const Program app(kSource);
  cl_mem first = app.zeros(arena > 0 ? arena : bytes);
  const std::array grids{first, arena > 0 ? first : app.zeros(bytes)};
  const std::array<cl_ulong, 2> starts{0, arena / 2 / sizeof(float)};
  cl_mem sums = app.zeros(side * sizeof(float));
  std::vector<float> host(side * side);
  std::minstd_rand random(side);
  for (float& cell : host) cell = 1 + static_cast<float>(random() % 65536) / 65536;
  require(
      clEnqueueWriteBuffer(app.queue, first, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr),
      "the upload");

  cl_kernel diffuse = app.kernel("diffuse");
  cl_kernel row_sums = app.kernel("row_sums");
  const std::array global{side, side};
  const std::array<size_t, 2> local{16, 16};
  const size_t row_group = 64;
  const size_t row_items = side * row_group;
  const auto start = std::chrono::steady_clock::now();
  for (size_t step = 0; step < steps; ++step) {
    const size_t from = step % 2;
    const size_t to = 1 - from;
    Program::set_arguments(diffuse, grids.at(from), starts.at(from), grids.at(to), starts.at(to),
                           static_cast<int>(side), static_cast<int>(step));
    require(clEnqueueNDRangeKernel(app.queue, diffuse, 2, nullptr, global.data(), local.data(), 0,
                                   nullptr, nullptr),
            "diffuse");
    if (step % 8 != 0 && step + 1 != steps) continue;
    Program::set_arguments(row_sums, grids.at(to), starts.at(to), sums, static_cast<int>(side));
    require(clEnqueueNDRangeKernel(app.queue, row_sums, 1, nullptr, &row_items, &row_group, 0,
                                   nullptr, nullptr),
            "row_sums");
    if (step % 64 == 0) clFinish(app.queue);
  }
  host.resize(side);
  require(clEnqueueReadBuffer(app.queue, sums, CL_TRUE, 0, side * sizeof(float), host.data(), 0,
                              nullptr, nullptr),
          "the download");
  std::fprintf(stderr, "loop %.3f s\n",
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  std::printf("mean %.5f\n",
              std::accumulate(host.begin(), host.end(), 0.0) / static_cast<double>(side * side));
  return 0;
}
