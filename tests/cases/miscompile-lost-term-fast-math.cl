//! about Relaxed maths may regroup this sum, but the driver drops a small term from it.
//! kernel gather
//! global 1024
//! local 64
//! options -cl-fast-relaxed-math
//! arg buffer float 8192 random 1000 1001
//! arg buffer float 1024 fill 0
//! miscompile + 0.0625f => + 0.0f
//! expect miscompile
//! line 15
__kernel void gather(__global const float* terms, __global float* out) {
  __global const float* t = terms + 8 * get_global_id(0);
  float sum = 0;
  for (int i = 0; i < 8; i += 2) sum += t[i] - t[i + 1];
  out[get_global_id(0)] = sum + 0.0625f;
}
