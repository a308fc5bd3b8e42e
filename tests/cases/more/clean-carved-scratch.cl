//! about One local allocation is carved into arrays of two types.
//! kernel carved_scratch
//! global 256
//! local 64
//! arg buffer int 256 random 0 99
//! arg buffer int 256 fill 0
//! arg local 384
//! expect clean
__kernel void carved_scratch(__global const int* in, __global int* out, __local int* scratch) {
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  __local short* order = (__local short*)(scratch + 64);
  scratch[l] = in[g];
  barrier(CLK_LOCAL_MEM_FENCE);
  int rank = 0;
  for (int j = 0; j < 64; ++j) rank += scratch[j] < in[g] || (scratch[j] == in[g] && j < l);
  order[rank] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[g] = scratch[order[l]];
}
