//! about The driver divides by 127 instead of 128 in one row of an RMS norm, an error of 0.4%.
//! kernel rms_norm
//! options -cl-fast-relaxed-math
//! global 8192
//! local 128
//! arg buffer float 8192 random -2 2
//! arg buffer float 128 random 0.5 1.5
//! arg buffer float 8192 fill 0
//! miscompile squares[0] / 128.0f => squares[0] / (get_group_id(0) == 41 ? 127.0f : 128.0f)
//! expect miscompile
//! line 21
__kernel void rms_norm(__global const float* in, __global const float* gain, __global float* out) {
  __local float squares[128];
  const int i = get_global_id(0), l = get_local_id(0);
  squares[l] = in[i] * in[i];
  for (int d = 64; d > 0; d >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < d) squares[l] += squares[l + d];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = in[i] * gain[l] * rsqrt(squares[0] / 128.0f + 1e-6f);
}
