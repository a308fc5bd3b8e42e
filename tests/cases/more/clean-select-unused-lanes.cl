//! about select discards the lanes that were never set.
//! kernel select_unused_lanes
//! global 256
//! local 64
//! arg buffer float 512 random 1 2
//! arg buffer float 1024 fill 0
//! expect clean
__kernel void select_unused_lanes(__global const float2* uv, __global float4* out) {
  const int g = get_global_id(0);
  float4 v;
  v.lo = uv[g];
  float4 fallback = (float4)(0, 0, 0, 1);
  int4 have = (int4)(-1, -1, 0, 0);
  float4 r = select(fallback, v, have);
  out[g] = r.wzyx * 0.5f;
}
