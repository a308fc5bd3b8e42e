//! about A four-wide store of packed 3-vectors overlaps the next vertex.
//! kernel vertex_store_overlap
//! global 256
//! local 64
//! arg buffer float 768 random 1 2
//! arg buffer float 772 fill 0
//! expect data-race
//! line 16
__kernel void vertex_store_overlap(__global const float* in, __global float* out) {
  const int g = get_global_id(0);
  float3 p = vload3(g, in);
  float c = 0.8f, s = 0.6f;
  float4 r = (float4)(0, 0, p.z, 1);
  r.x = c * p.x - s * p.y;
  r.y = s * p.x + c * p.y;
  vstore4(r, 0, out + 3 * g);
}
