// Valid uses of addresses that are easy to misread or to disturb: pointer_traps KIND SCENARIO.
// It is not position-independent, so its heap has low addresses.

#include <algorithm>
#include <functional>

#include "tests/apps/pointer_scene.h"

namespace {

constexpr const char* kSource = R"(
typedef struct { int count; __global int* data; } Array;
typedef struct { __global int* begin; __global int* end; } Span;
typedef struct { __global ulong* in; __global ulong* out; } Numbers;
typedef struct { float a, b, c; } Point;
typedef struct { __global Point* point; } Link;
__kernel void count(__global Array* array) { array->data[get_global_id(0)] = get_global_id(0) + (1 + 0); }
__kernel void in_gaps(__global Array* array) { array->data[4 * get_global_id(0) + 1] = (1 + 0); }
__kernel void remainders(__global Numbers* n) { n->out[get_global_id(0)] = n->in[get_global_id(0)] % 1000 + (1 + 0); }
__kernel void spans(__global Span* spans, __global int* out) {
  const Span span = spans[get_global_id(0)];
  for (__global int* at = span.begin; at < span.end; ++at) out[get_global_id(0)] += *at + (1 + 0);
}
__kernel void between(__global int* begin, __global int* end, __global int* out) {
  for (; begin < end; ++begin) *out += *begin + (1 + 0);
}
__kernel void backwards(__global Array* array) { array->data[-1 - (int)get_global_id(0)] = (1 + 0); }
__kernel void by_number(__global ulong* table) { ((__global int*)*table)[get_global_id(0)] = (1 + 0); }
__kernel void points(__global Link* links) { links[get_global_id(0)].point->a = (1 + 0); }
__kernel void bump(__global int* data) { data[get_global_id(0)] += (1 + 0); }
__kernel void slow(__global int* data, __global uint* out) {
  uint state = *data;
  for (int i = 0; i < 100000000; ++i) state = state * 1664525 + (state >> 7) + i;
  *out = state;
})";

constexpr size_t kPage = 4096;

struct Array {
  cl_long count;
  char* data;
};

// Three zeroed allocations, each of which ends where the next starts. It takes jemalloc.
char* touching(Scene& scene) {
  std::vector<char*> all(kCount);
  for (char*& one : all) one = scene.holding(std::vector<char>(kPage));
  const auto first = std::ranges::find_if(all, [&](char* one) {
    return std::ranges::count(all, one + kPage) > 0 && std::ranges::count(all, one + 2 * kPage) > 0;
  });
  require(first != all.end() ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "finding neighbours");
  return *first;
}

void launch_behind(const Scene& scene, cl_kernel kernel, cl_event gate) {
  require(
      clEnqueueNDRangeKernel(scene.queue, kernel, 1, nullptr, &kCount, nullptr, 1, &gate, nullptr),
      "launching");
}

void wait_and_free(const Scene& scene, char* start) {
  require(call("clMemBlockingFreeINTEL", scene.context, start), "freeing");
}

using Scenarios = std::map<std::string, std::function<void(Scene&)>>;

Scenarios lookalikes() {
  return {
      {"counting",
       [](Scene& scene) {
         constexpr size_t kMany = 32768;
         char* data = scene.holding(std::vector<int>(kMany));
         scene.launch(scene.given("count", {scene.holding<Array>({{0, data}})}, {data}), kMany);
       }},
      {"header",
       [](Scene& scene) {
         char* block = scene.holding(std::vector<Array>(kCount + 1));
         const Array header{0, block + sizeof(Array)};
         scene.copy(scene.queue, CL_TRUE, block, &header, sizeof header);
         scene.launch(scene.given("in_gaps", {block}), kCount);
       }},
      {"low-numbers",
       [](Scene& scene) {
         char* out = scene.counting<cl_ulong>();
         require(reinterpret_cast<uintptr_t>(out) <= UINT32_MAX ? CL_SUCCESS : CL_OUT_OF_RESOURCES,
                 "getting a low address");
         char* in = scene.holding(std::vector(kCount, reinterpret_cast<uintptr_t>(out) + 3));
         scene.launch(scene.given("remainders", {scene.holding<char*>({in, out})}, {in, out}),
                      kCount);
       }},
      {"low-table",
       [](Scene& scene) {
         char* data = scene.counting<int>();
         scene.launch(scene.given("by_number", {scene.holding<char*>({data})}, {data}), kCount);
       }},
      {"spans",
       [](Scene& scene) {
         char* first = touching(scene);
         char* spans =
             scene.holding<char*>({first, first + kPage, first + kPage, first + 2 * kPage});
         scene.launch(scene.given("spans", {spans, scene.counting<int>()}, {first, first + kPage}),
                      2);
       }},
      {"end-argument",
       [](Scene& scene) {
         char* first = touching(scene);
         scene.launch(scene.given("between", {first, first + kPage, scene.counting<int>()}), 1);
       }},
      {"only-end",
       [](Scene& scene) {
         char* first = touching(scene);
         scene.launch(
             scene.given("backwards", {scene.holding<Array>({{0, first + kPage}})}, {first}),
             kCount);
       }},
      // This one is a fault.
      {"into-neighbour",
       [](Scene& scene) {
         char* data = touching(scene) + kPage;
         scene.launch(
             scene.given("count", {scene.holding<Array>({{0, data}})}, {data, data + kPage}),
             kPage / sizeof(int) + 1);
       }},
      {"unnamed-neighbour",
       [](Scene& scene) {
         char* table = touching(scene);
         char* data = table + kPage;
         scene.copy(scene.queue, CL_TRUE, table, static_cast<void*>(&data), sizeof data);
         scene.launch(scene.given("by_number", {table}), kCount);
       }},
      {"pool",
       [](Scene& scene) {
         char* pool = scene.holding(std::vector<char>(32 * kCount));
         std::vector<char*> links(kCount);
         for (size_t i = 0; i < kCount; ++i) links[i] = pool + 32 * i;
         scene.launch(scene.given("points", {scene.holding(links)}, {pool}), kCount);
       }},
  };
}

Scenarios lifetimes() {
  return {
      {"queued-free",
       [](Scene& scene) {
         char* data = scene.counting<int>();
         void* other = scene.allocate(size_t{64} << 20);
         cl_event gate = clCreateUserEvent(scene.context, nullptr);
         launch_behind(scene, scene.given("bump", {data}), gate);
         cl_command_queue second = scene.new_queue();
         require(clEnqueueSVMFree(second, 1, &other, nullptr, nullptr, 0, nullptr, nullptr),
                 "freeing");
         clFinish(second);
         clSetUserEventStatus(gate, CL_COMPLETE);
         scene.show(data);
       }},
      {"only-queued-free",
       [](Scene& scene) {
         void* data = scene.allocate(kPage);
         require(clEnqueueSVMFree(scene.queue, 1, &data, nullptr, nullptr, 0, nullptr, nullptr),
                 "freeing");
       }},
      {"free-waits",
       [](Scene& scene) {
         char* data = scene.counting<int>();
         char* out = scene.counting<int>();
         cl_event unrelated = clCreateUserEvent(scene.context, nullptr);
         scene.launch(scene.given("slow", {data, out}), 1);
         clFlush(scene.queue);
         wait_and_free(scene, data);
         scene.show(out, scene.new_queue());
         clSetUserEventStatus(unrelated, CL_COMPLETE);
       }},
      {"free-of-other",
       [](Scene& scene) {
         char* data = scene.counting<int>();
         char* other = scene.counting<int>();
         cl_event gate = clCreateUserEvent(scene.context, nullptr);
         launch_behind(scene, scene.given("bump", {data}, {data}), gate);
         wait_and_free(scene, other);
         clSetUserEventStatus(gate, CL_COMPLETE);
         scene.show(data);
       }},
      {"ends-at-map",
       [](Scene& scene) {
         char* data = scene.counting<int>();
         scene.allocate(size_t{1} << 20);
         cl_kernel bump = scene.given("bump", {data});
         for (int i = 0; i < 12; ++i) scene.launch(bump, kCount);
         clEnqueueSVMMap(scene.queue, CL_TRUE, CL_MAP_READ, data, 4, 0, nullptr, nullptr);
         std::_Exit(0);
       }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  Scene scene(argv[1], kSource);
  Scenarios all = lookalikes();
  all.merge(lifetimes());
  all.at(argv[2])(scene);
  return clFinish(scene.queue);
}
