//! about Each group publishes a partial sum and takes a ticket; whichever comes last adds them all up.
//! kernel total_energy
//! global 2048
//! local 64
//! arg buffer float 2048 random -3 3
//! arg buffer int 32 fill 0
//! arg buffer uint 1 fill 0
//! arg buffer float 1 fill 0
//! expect clean
__kernel void total_energy(__global const float* speed, volatile __global int* partial,
                           volatile __global uint* tickets, __global float* result) {
  __local float tree[64];
  const uint t = get_local_id(0), groups = get_num_groups(0);
  tree[t] = 0.5f * pown(speed[get_global_id(0)], 2);
  for (uint span = 32; span > 0; span >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < span) tree[t] += tree[t + span];
  }
  if (t != 0) return;
  atomic_xchg(&partial[get_group_id(0)], as_int(tree[0]));
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(tickets) != groups - 1) return;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  float total = 0.0f;
  for (uint g = 0; g < groups; ++g) total += as_float(atomic_or(&partial[g], 0));
  *result = total;
}
