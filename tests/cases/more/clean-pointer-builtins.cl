//! about Built-ins initialise variables through pointers.
//! kernel pointer_builtins
//! global 256
//! local 64
//! arg buffer float 256 random 1 9
//! arg buffer float 256 fill 0
//! arg buffer float 256 fill 0
//! expect clean
__kernel void pointer_builtins(__global const float* in, __global float* whole, __global float* out) {
  __local float cs[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  int e;
  float m = frexp(in[g], &e);
  float f = modf(in[g], whole + g);
  float s = sincos(f, cs + l);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[g] = ldexp(m, e - 1) + s + cs[l ^ 1] + whole[g];
}
