//! about Each built-in is off by as much as the specification allows.
//! kernel bounds
//! global 256
//! local 64
//! arg buffer float 256 random 0.1 0.9
//! arg buffer float 4096 fill 0
//! miscompile ERROR(amount) 0 => ERROR(amount) (amount)
//! expect clean
#define ERROR(amount) 0
#define ULPS(value, count) as_float(as_int(value) + ERROR(count))
__kernel void bounds(__global const float* in, __global float* all) {
  const float x = in[get_global_id(0)];
  const float4 large = (float4)(x, 1 - x, 2, 3) * 30, small = (float4)(0.01f, x, x, 0.5f) / 8;
  __global float* out = all + 16 * get_global_id(0);
  out[0] = ULPS(half_exp(x), 8192);
  out[1] = ULPS(half_recip(x), 8192);
  out[2] = ULPS(half_sin(x), 8192);
  out[3] = ULPS(half_log2(x), 8192);
  out[4] = ULPS(fast_length(large), 8195);
  out[5] = ULPS(distance(large, small), 10);
  out[6] = ULPS(normalize(large).y, 6);
  out[7] = ULPS(pow(x, 2.5f), 16);
  out[8] = ULPS(atan2pi(x, 0.3f), 6);
  out[9] = mix(x, 0.25f, 0.5f) + ERROR(1e-3f);
  out[10] = smoothstep(0.2f, 0.8f, x) + ERROR(1e-5f);
  out[11] = dot(large, small) + ERROR(90 * 90 * 7 * FLT_EPSILON);
  out[12] = cross(large, small).z + ERROR(90 * 90 * 3 * FLT_EPSILON);
}
