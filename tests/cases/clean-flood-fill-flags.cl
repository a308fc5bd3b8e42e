//! about Marks spread from seeds to weak neighbours, while other groups still look for seeds. The end state is the same in any order.
//! kernel spread
//! global 1024
//! local 64
//! arg buffer int 1024 random 0 3
//! expect clean
#define WEAK 0
#define MARKED 2

__kernel void spread(__global int* map) {
  __local int seeds[64], count;
  const int i = get_global_id(0), me = get_local_id(0), n = get_global_size(0);
  if (me == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (map[i] == MARKED) seeds[atomic_inc(&count)] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (me >= count) return;
  for (int next = seeds[me] + 1; next < n && map[next] == WEAK; ++next) map[next] = MARKED;
}
