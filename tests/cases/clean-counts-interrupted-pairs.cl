//! about Besides a compaction, a few work-items count how often another came between their two tickets: never on a CPU's one lane.
//! kernel compact
//! global 1024
//! local 64
//! arg buffer int 1024 fill -1
//! arg buffer int 3 fill 0
//! expect clean
__kernel void compact(__global int* kept, __global int* counters) {
  const int i = get_global_id(0);
  if (i % 3 != 0) kept[atomic_inc(&counters[0])] = i;
  if (i >= 8) return;
  const int first = atomic_inc(&counters[1]), second = atomic_inc(&counters[1]);
  if (second != first + 1) atomic_inc(&counters[2]);
}
