//! about Lights are culled into a local list by atomics, so each tile adds them up in an arbitrary order.
//! kernel tiled_lighting
//! global 32 32
//! local 8 8
//! arg buffer float 512 random 0 32
//! arg buffer float 1024 fill 0
//! arg buffer uchar 1024 fill 0
//! expect clean
__kernel void tiled_lighting(__global const float4* lights, __global float* radiance, __global uchar* preview) {
  __local ushort visible[128];
  __local uint count;
  const int t = get_local_id(1) * 8 + get_local_id(0);
  const float2 centre = (float2)(get_group_id(0), get_group_id(1)) * 8.0f + 4.0f;
  if (t == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int l = t; l < 128; l += 64)
    if (all(fabs(lights[l].xy - centre) < 12.0f)) visible[atomic_inc(&count)] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  const float3 p = (float3)(get_global_id(0), get_global_id(1), -1.0f);
  float sum = 0.0f;
  for (uint k = 0; k < count; ++k) {
    const float4 l = lights[visible[k]];
    sum += (l.w - 16.0f) / dot(l.xyz - p, l.xyz - p);
  }
  const size_t px = get_global_id(1) * 32 + get_global_id(0);
  radiance[px] = sum;
  preview[px] = convert_uchar_sat_rte(128.0f + 60.0f * sum);
}
