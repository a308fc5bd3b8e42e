//! about Under relaxed maths some values really are NaN. The driver makes others infinite.
//! kernel roots
//! global 1024
//! local 64
//! options -cl-fast-relaxed-math
//! arg buffer float 1024 random -1 1
//! arg buffer float 1024 fill 0
//! miscompile sqrt(in[i]) => as_float(i % 64 == 5 ? 0x7f800000 : as_int(sqrt(in[i])))
//! expect miscompile
//! line 13
__kernel void roots(__global const float* in, __global float* out) {
  const int i = get_global_id(0);
  out[i] = sqrt(in[i]);
}
