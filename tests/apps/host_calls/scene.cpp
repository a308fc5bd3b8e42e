// An application with faults in its calls: host_calls faulty|mended SCENARIO...

#include "tests/apps/host_calls/scene.h"

#include <span>

namespace {

constexpr const char* kSource = R"(
#define I get_global_id(0)
__kernel void twice(__global const int* in, __global int* out) { out[I] = 2 * in[I]; }
__kernel void add(__global const int* in, __global int* total) {
  total[I] += in[I];
}
__kernel void move(__global const int* in, __global int* out) { out[I] = in[I]; }
__kernel void scatter(__global const int* places, __global int* out) { out[places[I]] = I; }
__kernel void is_one(__global const int* flags, __global int* out) { out[I] = flags[I] == 1; }
__kernel void pack(__global const int* in, __global uint* out, int shift, uint mask) {
  out[I] = (out[I] & ~(mask << shift)) | (in[I] & mask) << shift;
}
__kernel void unpack(__global const uint* in, __global int* out, uint mask) { out[I] = 3 * (in[I] & mask); }
__kernel void count(__global int* total) { atomic_inc(total); }
__kernel void append(__global int* length, __global int* out) { out[atomic_inc(length) % 1024] = I; }
__kernel void keep_small(__global const int* in, __global int* out) { if (in[I] < 512) out[I] = 0; }
__kernel void look_up(__constant int* table, __global int* out) { out[I] = table[I]; }
__kernel void sample(__read_only image2d_t in, __global int* out) {
  out[I] = 1 + read_imagei(in, (int2)(I % 32, I / 32)).x;
}
typedef struct { char tag; float3 place; } Body;
__kernel void set_members(__global Body* out) {
  out[I].tag = 1; out[I].place.x = out[I].place.y = out[I].place.z = 2;
}
__kernel void scale(__global const Body* in, __global Body* out) {
  Body body = in[I]; body.place *= 2.0f; out[I] = body;
}
__kernel void flip(__global int* data, __local int* tile) {
  tile[get_local_id(0)] = data[I];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[I] = tile[get_local_size(0) - 1 - get_local_id(0)];
})";

}  // namespace

Scene::Scene(bool is_mended) : Program(kSource), mended(is_mended) {}

std::vector<int> Scene::ramp(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

cl_mem Scene::filled(cl_mem_flags flags, size_t count) const {
  return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(int),
                        ramp(count).data(), nullptr);
}

cl_mem Scene::empty(cl_mem_flags flags, size_t size) const {
  return clCreateBuffer(context, flags, size, nullptr, nullptr);
}

cl_mem Scene::image(void* pixels) const {
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 32, 32};
  return clCreateImage(context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, pixels,
                       nullptr);
}

cl_mem Scene::part_of(cl_mem whole, size_t offset, size_t size) {
  const cl_buffer_region region{offset, size};
  return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
}

cl_event Scene::run(cl_kernel kernel, cl_command_queue on, cl_event after, size_t items,
                    size_t first) const {
  cl_event done = nullptr;
  ok(clEnqueueNDRangeKernel(on ? on : queue, kernel, 1, &first, &items, nullptr, after ? 1 : 0,
                            after ? &after : nullptr, &done));
  ok(clFlush(on ? on : queue));
  return done;
}

cl_event Scene::fill(cl_mem memory, size_t offset, size_t size, cl_command_queue on,
                     cl_event after) const {
  const int zero = 0;
  cl_event done = nullptr;
  ok(clEnqueueFillBuffer(on ? on : queue, memory, &zero, sizeof zero, offset, size, after ? 1 : 0,
                         after ? &after : nullptr, &done));
  ok(clFlush(on ? on : queue));
  return done;
}

cl_event Scene::upload(cl_mem memory, const void* host, cl_bool blocks, size_t size) const {
  cl_event done = nullptr;
  ok(clEnqueueWriteBuffer(queue, memory, blocks, 0, size, host, 0, nullptr, &done));
  return done;
}

void Scene::copy(cl_mem from, cl_mem to, cl_command_queue on) const {
  ok(clEnqueueCopyBuffer(on ? on : queue, from, to, 0, 0, kBytes, 0, nullptr, nullptr));
}

int* Scene::map(cl_mem memory, cl_map_flags flags, size_t offset, size_t size) const {
  cl_int status = CL_SUCCESS;
  void* mapped =
      clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, size, 0, nullptr, nullptr, &status);
  ok(status);
  return static_cast<int*>(mapped);
}

void Scene::unmap(cl_mem memory, void* mapped) const {
  ok(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr));
}

void Scene::finish() const {
  ok(clFinish(queue));
  ok(clFinish(other));
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  Scenarios all;
  for (auto* some : {order_scenarios, host_memory_scenarios, device_memory_scenarios,
                     call_scenarios, command_buffer_scenarios})
    all.merge(some());
  const Scene scene(std::string_view(argv[1]) == "mended");
  for (const char* name : std::span(argv, argc).subspan(2)) {
    const auto scenario = all.find(name);
    if (scenario == all.end()) return 2;
    scenario->second(scene);
    scene.finish();
  }
  std::printf("%u\n", scene.digest(scene.filled(), kItems));
  return 0;
}
