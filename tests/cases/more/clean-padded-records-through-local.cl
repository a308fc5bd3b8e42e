//! about Nested structs with padding and three-element vectors are built privately and copied whole through local memory.
//! kernel shade_setup
//! global 256
//! local 32
//! arg buffer float 768 random -1 1
//! arg buffer uint 4096 fill 0
//! expect clean
typedef struct { uchar kind; float roughness; short layer; } Material;
typedef struct { float3 normal; Material m; long id; char side; } Hit;
static Hit classify(float3 p, long id) {
  Hit h;
  h.normal = normalize(p);
  h.id = id;
  h.side = p.z < 0.0f ? -1 : 1;
  switch (h.m.kind = (uchar)(id % 3)) {
    case 0: h.m.roughness = 1.0f; break;
    case 1: h.m.roughness = fabs(p.x); break;
    default: h.m.roughness = p.y * p.y;
  }
  h.m.layer = (short)(id >> 4);
  return h;
}
__kernel void shade_setup(__global const float* points, __global Hit* hits) {
  __local Hit stage[32];
  const size_t i = get_global_id(0), t = get_local_id(0);
  stage[t] = classify(vload3(i, points), i);
  barrier(CLK_LOCAL_MEM_FENCE);
  hits[i] = stage[31 - t];
}
