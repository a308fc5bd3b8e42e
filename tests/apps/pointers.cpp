// Kernels that are given memory by its address: pointers KIND SCENARIO [mended].

#include <cstring>
#include <deque>
#include <functional>

#include "tests/apps/pointer_scene.h"

namespace {

constexpr const char* kSource = R"(

typedef struct Node { __global struct Node* next; __global int* values; } Node;
__kernel void middle(__global int* at) { at[(int)get_global_id(0) - 32] += (1 + 0); }
__kernel void fill(__global Node* node) { node->values[get_global_id(0)] = 7; }
__kernel void walk(__global Node* node, int shift) {
  for (; node; node = node->next)
    node->values[get_global_id(0) + shift] += (1 + 0);
}
__kernel void relink(__global Node* node) { node->values = node->next->values + (1 + 0); }
__kernel void hidden(__global const ulong* code) {
  ((__global int*)(*code ^ 0x5555555555555555))[get_global_id(0)] += (1 + 0);
}
__kernel void total(__global const Node* node, __global int* out) {
  out[get_global_id(0)] = 2 * node->values[get_global_id(0)];
}
__kernel void clear_before(__global int* at) { at[(int)get_global_id(0) - 32] = 0; }
__kernel void twice(__global const int* in, __global int* out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)] + (1 + 0);
})";

// Compilers before clang 17 refuse this.
constexpr const char* kJobSource = R"(
typedef struct { int count; __global float* in; __global float* out; } Job;
__kernel void job(Job job) { job.out[get_global_id(0)] = job.in[get_global_id(0)] * 0.3f + (1 + 0); }
)";

struct Node {
  char* next;
  char* values;
};

void walk_list(Scene& scene, int shift) {
  char* first = scene.counting<int>();
  char* second = scene.counting<int>();
  char* unrelated = scene.counting<int>();
  char* tail = scene.holding<Node>({{nullptr, second}});
  char* head = scene.holding<Node>({{tail, first}});
  cl_kernel walk = scene.given("walk", {head}, {tail, first, second});
  clSetKernelArg(walk, 1, sizeof shift, &shift);
  scene.launch(walk, kCount);
  scene.free(unrelated);
  scene.show(first);
  scene.show(second);
}

// Heap memory that is less than a page away from one of the kernel's allocations.
void use_plain_neighbour(Scene& scene, const char* name) {
  std::deque<std::vector<int>> blocks;
  while (blocks.size() < 4096) {
    char* out = scene.counting<int>();
    auto* values = reinterpret_cast<char*>(blocks.emplace_back(kCount, 3).data());
    if (std::abs(values - out) > 2048) continue;
    char* node = scene.holding<Node>({{out, values}});
    const bool has_out = std::string_view(name) == "total";
    scene.launch(scene.given(name, has_out ? std::vector{node, out} : std::vector{node}, {out}),
                 kCount);
    scene.show(out);
    return;
  }
  require(CL_OUT_OF_RESOURCES, "finding a neighbour");
}

using Scenario = std::function<void(Scene&, bool is_mended)>;

std::map<std::string, Scenario> scenarios() {
  return {
      {"middle",
       [](Scene& scene, bool) {
         char* data = scene.counting<int>();
         scene.launch(scene.given("middle", {data + 32 * sizeof(int)}), 16);
         scene.show(data);
       }},
      {"struct",
       [](Scene& scene, bool) {
         const struct {
           cl_long count;
           char* in;
           char* out;
         } job{kCount, scene.counting<float>(), scene.counting<float>()};
         cl_kernel kernel = scene.given("job", {}, {job.in, job.out});
         Program::set_arguments(kernel, job);
         scene.launch(kernel, kCount);
         scene.show(job.out);
       }},
      {"list", [](Scene& scene, bool) { walk_list(scene, 0); }},
      {"overrun", [](Scene& scene, bool is_mended) { walk_list(scene, is_mended ? 0 : 1); }},
      {"relink",
       [](Scene& scene, bool) {
         char* values = scene.counting<int>();
         char* tail = scene.holding<Node>({{nullptr, values}});
         scene.launch(
             scene.given("relink", {scene.holding<Node>({{tail, nullptr}})}, {tail, values}), 1);
         scene.show(values);
       }},
      {"hidden",
       [](Scene& scene, bool) {
         char* values = scene.counting<int>();
         char* code =
             scene.holding<cl_ulong>({reinterpret_cast<uintptr_t>(values) ^ 0x5555555555555555});
         scene.launch(scene.given("hidden", {code}, {values}), kCount);
         scene.show(values);
       }},
      {"command-race",
       [](Scene& scene, bool is_mended) {
         char* out = scene.counting<int>();
         scene.launch(scene.given("twice", {scene.counting<int>(), out}), kCount);
         if (is_mended) clFinish(scene.queue);
         scene.show(out, scene.new_queue());
         clFinish(scene.queue);
       }},
      {"uninitialized-read",
       [](Scene& scene, bool is_mended) {
         char* in = is_mended ? scene.counting<int>() : scene.allocate(kCount * sizeof(int));
         char* out = scene.allocate(kCount * sizeof(int));
         scene.launch(scene.given("twice", {in, out}), kCount);
         scene.show(out);
       }},
      {"host-race",
       [](Scene& scene, bool is_mended) {
         char* data = scene.counting<int>();
         std::vector<int> staging(kCount, 1);
         scene.copy(scene.queue, is_mended ? CL_TRUE : CL_FALSE, data, staging.data(),
                    kCount * sizeof(int));
         staging[3] = 2;
         scene.launch(scene.given("twice", {data, data}), kCount);
         scene.show(data);
       }},
      {"use-after-release",
       [](Scene& scene, bool is_mended) {
         char* in = scene.counting<int>();
         char* out = scene.counting<int>();
         cl_kernel twice = scene.given("twice", {in, out});
         if (!is_mended) scene.free(in);
         scene.launch(twice, kCount);
         scene.show(out);
       }},
      {"command-race/stored",
       [](Scene& scene, bool is_mended) {
         char* values = scene.counting<int>();
         scene.launch(scene.given("fill", {scene.holding<Node>({{nullptr, values}})}, {values}),
                      kCount);
         if (is_mended) clFinish(scene.queue);
         scene.show(values, scene.new_queue());
         clFinish(scene.queue);
       }},
      // The mended form may reach the memory that is read, but does not.
      {"command-race/next",
       [](Scene& scene, bool is_mended) {
         char* first = scene.counting<int>();
         char* second = scene.counting<int>();
         char* tail = scene.holding<Node>({{nullptr, second}});
         char* head = scene.holding<Node>({{tail, first}});
         scene.launch(scene.given("fill", {head}, {tail, first, second}), kCount);
         scene.show(is_mended ? second : first, scene.new_queue());
         clFinish(scene.queue);
       }},
      {"uninitialized-read/stored",
       [](Scene& scene, bool is_mended) {
         char* in = is_mended ? scene.counting<int>() : scene.allocate(kCount * sizeof(int));
         char* out = scene.allocate(kCount * sizeof(int));
         scene.launch(scene.given("total", {scene.holding<Node>({{nullptr, in}}), out}, {in}),
                      kCount);
         scene.show(out);
       }},
      // The mended form has a stale pointer too, and does not follow it.
      {"use-after-release/stored",
       [](Scene& scene, bool is_mended) {
         char* stale = scene.counting<int>();
         char* values = scene.counting<int>();
         char* out = scene.counting<int>();
         char* node = scene.holding<Node>({is_mended ? Node{stale, values} : Node{values, stale}});
         scene.free(stale);
         scene.launch(scene.given("total", {node, out}, {values}), kCount);
         clFinish(scene.queue);
       }},
      {"plain-memory",
       [](Scene& scene, bool) {
         std::vector<int> values(kCount, 3);
         char* out = scene.counting<int>();
         char* node = scene.holding<Node>({{nullptr, reinterpret_cast<char*>(values.data())}});
         scene.launch(scene.given("total", {node, out}, {out}), kCount);
         scene.show(out);
       }},
      {"plain-neighbour-read", [](Scene& scene, bool) { use_plain_neighbour(scene, "total"); }},
      {"plain-neighbour-written", [](Scene& scene, bool) { use_plain_neighbour(scene, "fill"); }},
      {"refused-copy",
       [](Scene& scene, bool) {
         char* data = scene.counting<int>();
         std::printf("%d\n", scene.copy(scene.queue, CL_TRUE, data + 4, data, 64));
       }},
      {"buffers",
       [](Scene& scene, bool) {
         char* values = scene.counting<int>();
         std::vector<Node> nodes(2 * kCount, {nullptr, values});
         char* list = scene.holding(nodes);
         const cl_buffer_region half{kCount * sizeof(Node), kCount * sizeof(Node)};
         cl_mem whole =
             clCreateBuffer(scene.context, CL_MEM_USE_HOST_PTR, 2 * half.size, list, nullptr);
         cl_kernel walk = scene.kernel("walk");
         Program::set_arguments(
             walk, clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr), 0);
         scene.launch(walk, kCount);
         scene.show(values);
       }},
      {"written-before-pointer",
       [](Scene& scene, bool) {
         char* values = scene.allocate(4 * kCount);
         scene.launch(scene.given("clear_before", {values + 32 * sizeof(int)}), kCount);
         char* out = scene.allocate(4 * kCount);
         scene.launch(scene.given("twice", {values, out}), kCount);
         scene.show(out);
       }},
      {"written-behind-pointer",
       [](Scene& scene, bool) {
         char* values = scene.allocate(4 * kCount);
         scene.launch(scene.given("fill", {scene.holding<Node>({{nullptr, values}})}, {values}),
                      kCount);
         char* out = scene.allocate(4 * kCount);
         scene.launch(scene.given("twice", {values, out}), kCount);
         scene.show(out);
       }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  Scene scene(argv[1], std::string(argv[2]) == "struct" ? kJobSource : kSource);
  scenarios().at(argv[2])(scene, argc > 3);
}
