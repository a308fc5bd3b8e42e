// A SYCL program with the usual kinds of kernel. It prints only what every device gives alike.

#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

namespace {

constexpr size_t kCount = 4096;
constexpr size_t kGroup = 64;

struct Mesh {
  float* in;
  float* out;
  int* places;
};

struct Node {
  Node* next;
  int value;
};

void use_pointers(sycl::queue& queue, const Mesh& mesh) {
  queue.parallel_for(kCount, [=](sycl::id<1> i) {
    mesh.out[i] = sycl::sin(mesh.in[mesh.places[i]]) * mesh.in[i];
  });
  // A prime range is rounded up, in a kernel of the library's own.
  queue.parallel_for(4093, [=](sycl::id<1> i) { mesh.out[i] += 1; });
  Node* head = nullptr;
  for (int i = 0; i < 50; ++i) head = new (sycl::malloc_shared<Node>(1, queue)) Node{head, i};
  queue
      .single_task([=] {
        for (Node* node = head; node; node = node->next) node->value *= 3;
      })
      .wait();
  std::printf("%d\n", head->value);
}

void use_groups(sycl::queue& queue, const Mesh& mesh) {
  queue.parallel_for(sycl::nd_range<1>(kCount, kGroup), [=](sycl::nd_item<1> item) {
    const size_t i = item.get_global_id(0);
    mesh.out[i] = reduce_over_group(item.get_group(), mesh.in[i], sycl::plus<>()) +
                  inclusive_scan_over_group(item.get_sub_group(), mesh.in[i], sycl::plus<>());
  });
  float* sum = new (sycl::malloc_shared<float>(1, queue)) float(0);
  queue
      .parallel_for(sycl::range<1>(kCount), sycl::reduction(sum, sycl::plus<>()),
                    [=](sycl::id<1> i, auto& total) { total += mesh.in[i]; })
      .wait();
  std::printf("%.3g\n", *sum);
}

void use_buffers(sycl::queue& queue) {
  std::vector<float> values(kCount, 2);
  sycl::buffer buffer(values);
  queue.submit([&](sycl::handler& commands) {
    const sycl::accessor data(buffer, commands);
    const sycl::local_accessor<float> tile(kGroup, commands);
    commands.parallel_for(sycl::nd_range<1>(kCount, kGroup), [=](sycl::nd_item<1> item) {
      const size_t lane = item.get_local_id(0);
      tile[lane] = data[item.get_global_id()] * lane;
      group_barrier(item.get_group());
      data[item.get_global_id()] = tile[kGroup - 1 - lane];
    });
  });
  std::printf("%g\n", sycl::host_accessor(buffer)[5]);
}

// Correct devices differ grossly in both.
void round_badly(sycl::queue& queue, const Mesh& mesh) {
  queue.parallel_for(kCount, [=](sycl::id<1> i) {
    float z = mesh.in[i] / 2000;
    for (int step = 0; step < 200; ++step) z = 3.9F * z * (1 - z) + 1e-4F * sycl::sin(z);
    mesh.out[i] = z;
  });
  queue
      .parallel_for(kCount,
                    [=](sycl::id<1> i) {
                      const float x = mesh.in[i];
                      mesh.out[i] =
                          (sycl::cos(x) * sycl::cos(x) + sycl::sin(x) * sycl::sin(x) - 1) * 1e4F;
                    })
      .wait();
}

}  // namespace

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  const Mesh mesh{sycl::malloc_shared<float>(kCount, queue),
                  sycl::malloc_device<float>(kCount, queue), sycl::malloc_host<int>(kCount, queue)};
  for (size_t i = 0; i < kCount; ++i) {
    mesh.in[i] = 1 + 0.37F * i;
    mesh.places[i] = i * 7 % kCount;
  }
  use_pointers(queue, mesh);
  use_groups(queue, mesh);
  use_buffers(queue);
  round_badly(queue, mesh);
}
