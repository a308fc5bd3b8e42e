//! about Under relaxed maths, each built-in is off by as much as the specification allows.
//! kernel bounds
//! global 256
//! local 64
//! options -cl-fast-relaxed-math
//! arg buffer float 256 random 0.1 0.9
//! arg buffer float 4096 fill 0
//! miscompile ERROR(amount) 0 => ERROR(amount) (amount)
//! expect clean
#define ERROR(amount) 0
#define ULPS(value, count) as_float(as_int(value) + ERROR(count))
__kernel void bounds(__global const float* in, __global float* all) {
  const float x = in[get_global_id(0)];
  __global float* out = all + 16 * get_global_id(0);
  out[0] = ULPS(pow(x, 2.5f), 8192);
  out[1] = ULPS(pown(x, 3), 8192);
  out[2] = ULPS(acospi(x), 8192);
  out[3] = ULPS(asinpi(x), 8192);
  out[4] = ULPS(atanpi(x), 8192);
  out[5] = ULPS(atan2pi(x, 0.3f), 8192);
  out[6] = ULPS(acos(x), 4096);
  out[7] = ULPS(cosh(x), 8192);
  out[8] = ULPS(tan(x), 8192);
  out[9] = ULPS(log1p(x), 8192);
  out[10] = cos(x) + ERROR(0x1p-11f);
}
