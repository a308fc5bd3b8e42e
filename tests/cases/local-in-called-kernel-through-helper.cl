//! about A plain helper stands between the launched kernel and a called kernel that declares a __local tile.
//! kernel symmetrise
//! global 32 32
//! local 8 8
//! arg buffer float 1024 random -1 1
//! arg buffer float 1024 fill 0
//! expect local-in-called-kernel
//! line 12 19 24
#define HERE (get_global_id(1) * get_global_size(0) + get_global_id(0))

__kernel void transpose_blocks(__global const float* in, __global float* out) {
  __local float block[8][9];
  block[get_local_id(1)][get_local_id(0)] = in[HERE];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[HERE] = block[get_local_id(0)][get_local_id(1)];
}

float mirrored(__global const float* in, __global float* scratch) {
  transpose_blocks(in, scratch);
  return scratch[HERE];
}

__kernel void symmetrise(__global const float* in, __global float* out) {
  const float other = mirrored(in, out);
  out[HERE] = 0.5f * (in[HERE] + other);
}
