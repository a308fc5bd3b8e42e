//! about Points splat 2x2 pixels by atomic_min on depth and colour; each counts the depth tests that it passed.
//! kernel splat
//! global 8192
//! local 128
//! arg buffer float 32768 random 0 1
//! arg buffer uint 4096 fill 4294967295
//! arg buffer uchar 8192 fill 0
//! arg buffer uint 1 fill 0
//! expect clean
__kernel void splat(__global const float4* points, __global uint* frame, __global uchar* passed, __global uint* overdraw) {
  const int i = get_global_id(0);
  const float4 p = points[i];
  const float z = 1.0f + 0.7f * p.z;
  const int2 c = clamp(convert_int2_rtn((p.xy - 0.5f) / z * 70.0f + 31.5f), (int2)0, (int2)62);
  const uint word = (uint)((1.0f - 1.0f / z) * 1048575.0f) << 8 | convert_uchar_sat_rte(p.w * 255.0f);
  uint wins = 0;
  for (int k = 0; k < 4; ++k) wins += atomic_min(&frame[(c.y + k / 2) * 64 + c.x + k % 2], word) > word;
  passed[i] = wins;
  atomic_add(overdraw, wins);
}
