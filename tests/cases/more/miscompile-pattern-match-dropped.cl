//! about The driver makes one group flush one match too few from its local list of text positions.
//! kernel find_digram
//! global 4096
//! local 128
//! arg buffer uchar 4100 random 97 100
//! arg buffer uint 1 fill 0
//! arg buffer int 4096 fill -1
//! arg uchar 97 98
//! miscompile const uint keep = found => const uint keep = found - (get_group_id(0) == 11 && found > 0)
//! expect miscompile
//! line 20
__kernel void find_digram(__global const uchar* text, volatile __global uint* total, __global int* matches, uchar2 needle) {
  __local int list[128];
  __local uint found, base;
  const uint t = get_local_id(0), i = get_global_id(0);
  if (t == 0) found = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (all(vload2(0, text + i) == needle)) list[atomic_inc(&found)] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint keep = found;
  if (t == 0) base = atomic_add(total, keep);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < keep) matches[base + t] = list[t];
}
