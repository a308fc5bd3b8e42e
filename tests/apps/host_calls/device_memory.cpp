// Memory that nothing has written, and memory whose flags forbid what a kernel does.

#include "tests/apps/host_calls/scene.h"

namespace {

void fetch(const Scene& s, cl_mem memory, size_t count = kItems) {
  std::ignore = s.digest(memory, count);
}

cl_mem doubled(const Scene& s, cl_mem in) {
  cl_mem out = s.empty();
  s.run(s.kernel("twice", in, out));
  return out;
}

// The loop outlasts the kernel's extra runs.
void accumulator_not_cleared(const Scene& s) {
  cl_mem total = s.empty();  // FAULT uninitialized-read
  if (s.mended) s.fill(total, 0, kBytes);
  cl_kernel add = s.kernel("add", s.filled(), total);
  for (int step = 0; step < 100; ++step) s.run(add);  // FAULT uninitialized-read
  fetch(s, doubled(s, total));
}

void counter_not_cleared(const Scene& s) {
  cl_mem length = s.empty();  // FAULT uninitialized-read
  if (s.mended) s.fill(length, 0, 4);
  s.run(s.kernel("append", length, s.filled()));  // FAULT uninitialized-read
}

void flags_not_cleared(const Scene& s) {
  cl_mem visited = s.empty();  // FAULT uninitialized-read
  if (s.mended) s.fill(visited, 0, kBytes);
  cl_mem out = s.filled();
  s.run(s.kernel("is_one", visited, out));  // FAULT uninitialized-read
  fetch(s, out);
}

void elements_for_bytes(const Scene& s) {
  cl_mem in = s.empty();
  const size_t size = s.mended ? kBytes : kItems;
  s.upload(in, Scene::ramp().data(), CL_TRUE, size);  // FAULT uninitialized-read
  fetch(s, doubled(s, in));                           // FAULT uninitialized-read
}

// The bytes pass through a copy and a kernel's copy before anything is computed from them.
void unwritten_bytes_travel(const Scene& s) {
  cl_mem first = s.empty();  // FAULT uninitialized-read
  cl_mem second = s.filled();
  cl_mem third = s.filled();
  s.fill(first, 0, s.mended ? kBytes : kBytes - 4);
  s.copy(first, second);
  s.run(s.kernel("move", second, third));
  fetch(s, doubled(s, third));  // FAULT uninitialized-read
}

// The kernel writes zeros, which a new buffer usually holds already.
void kernel_leaves_holes(const Scene& s) {
  cl_mem sparse = s.empty();  // FAULT uninitialized-read
  s.run(s.kernel("keep_small", s.filled(), sparse));
  fetch(s, sparse);
  fetch(s, doubled(s, doubled(s, sparse)), s.mended ? 512 : 513);  // FAULT uninitialized-read
}

// The part that is used lies across a border between the blocks of the engine's trace.
void huge_scratch_is_read_too_far(const Scene& s) {
  cl_mem all = s.empty(0, 20 << 20);  // FAULT uninitialized-read
  cl_mem scratch = Scene::part_of(all, (64 << 10) - kBytes / 2, 19 << 20);
  s.run(s.kernel("twice", s.filled(), scratch), s.queue, nullptr, s.mended ? kItems : kItems - 1);
  fetch(s, doubled(s, scratch));  // FAULT uninitialized-read
}

// The fields share bytes, and the words are moved in every way before they are whole.
void one_bit_is_never_packed(const Scene& s) {
  cl_mem first = s.empty();  // FAULT uninitialized-read
  cl_mem second = s.filled();
  cl_mem third = s.filled();
  s.run(s.kernel("pack", s.filled(), first, 0, 0x7U));  // FAULT uninitialized-read
  s.copy(first, second);
  s.run(s.kernel("pack", s.filled(), second, 3, s.mended ? 0x3U : 0x1U));
  s.run(s.kernel("keep_small", s.filled(), second));
  s.run(s.kernel("move", second, third));
  s.run(s.kernel("pack", s.filled(), third, 5, 0x7ffffffU));
  fetch(s, third);
}

void field_is_read_too_wide(const Scene& s) {
  cl_mem words = s.empty();  // FAULT uninitialized-read
  cl_mem out = s.empty();
  s.run(s.kernel("pack", s.filled(), words, 0, 0xfffU));  // FAULT uninitialized-read
  s.run(s.kernel("unpack", words, out, s.mended ? 0xfffU : 0x1fffU));
  fetch(s, out);
}

void unwritten_index(const Scene& s) {
  cl_mem places = s.mended ? s.filled() : s.empty();                    // FAULT uninitialized-read
  s.run(s.kernel("scatter", places, s.filled()), s.queue, nullptr, 1);  // FAULT uninitialized-read
}

void unwritten_image(const Scene& s) {
  cl_mem picture = s.image(s.mended ? Scene::ramp().data() : nullptr);  // FAULT uninitialized-read
  cl_mem out = s.empty();
  s.run(s.kernel("sample", picture, out));  // FAULT uninitialized-read
  s.unmap(out, s.map(out, CL_MAP_READ));
}

void padding_is_computed_with(const Scene& s) {
  cl_mem in = s.empty();
  cl_mem out = s.empty();
  s.run(s.kernel("set_members", in), s.queue, nullptr, kBytes / 32);
  s.run(s.kernel("scale", in, out), s.queue, nullptr, kBytes / 32);
  fetch(s, out);
}

void writes_read_only(const Scene& s) {
  cl_mem out = s.filled(s.mended ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY);  // FAULT access-flags
  s.run(s.kernel("twice", s.filled(CL_MEM_READ_ONLY), out));               // FAULT access-flags
}

void reads_write_only(const Scene& s) {
  cl_mem total = s.filled(s.mended ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY);  // FAULT access-flags
  s.run(s.kernel("add", s.filled(), total));                                  // FAULT access-flags
}

void write_is_never_reached(const Scene& s) {
  s.run(s.kernel("keep_small", s.filled(), s.filled(CL_MEM_READ_ONLY)), s.queue, nullptr, 512, 512);
}

}  // namespace

Scenarios device_memory_scenarios() {
  return {SCENARIO(accumulator_not_cleared),
          SCENARIO(counter_not_cleared),
          SCENARIO(flags_not_cleared),
          SCENARIO(elements_for_bytes),
          SCENARIO(unwritten_bytes_travel),
          SCENARIO(kernel_leaves_holes),
          SCENARIO(one_bit_is_never_packed),
          SCENARIO(field_is_read_too_wide),
          SCENARIO(unwritten_index),
          SCENARIO(unwritten_image),
          SCENARIO(padding_is_computed_with),
          SCENARIO(writes_read_only),
          SCENARIO(reads_write_only),
          SCENARIO(write_is_never_reached),
          SCENARIO(huge_scratch_is_read_too_far)};
}
