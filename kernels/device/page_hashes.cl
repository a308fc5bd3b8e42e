// The hashes of shadow/model/pages.h, computed on the application's device, one page to a group.
// The host defines PAGE_BYTES and GROUP_SIZE. `start` is a multiple of 8.

ulong word_at(__global const uchar* bytes, ulong at, ulong size) {
  if (at + 8 <= size) return *(__global const ulong*)(bytes + at);
  ulong word = 0;
  for (uint i = 0; at + i < size; ++i) word |= (ulong)bytes[at + i] << (8 * i);
  return word;
}

__kernel void clshadow_page_hashes(__global const uchar* memory, ulong start, ulong size, ulong bias,
                                   __global ulong* hashes) {
  __local ulong sums[GROUP_SIZE];
  const ulong page = get_group_id(0);
  const uint me = get_local_id(0);
  ulong sum = 0;
  for (uint i = me; i < PAGE_BYTES / 8; i += GROUP_SIZE) {
    ulong word = word_at(memory + start, page * PAGE_BYTES + 8 * i, size) + i * 0x6c8e9cf570932bd5UL;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9UL;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebUL;
    sum += word ^ (word >> 31);
  }
  sums[me] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (me == 0) {
    for (uint i = 1; i < GROUP_SIZE; ++i) sum += sums[i];
    hashes[page] = sum - bias;
  }
}
