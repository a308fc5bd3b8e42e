//! about A helper sets a nested field on one branch only, and its caller uses the field on both.
//! kernel shade_hits
//! global 512
//! local 64
//! arg buffer float 1024 random -1 1
//! arg buffer float 512 fill 0
//! expect uninitialized-read
//! line 15 20 22
typedef struct { float albedo, glow; } Material;
typedef struct { float depth; Material material; } Surface;

void look_up(Surface* s, float2 uv) {
  s->depth = 1.0f + uv.x * uv.x;
  s->material.albedo = 0.5f + 0.25f * uv.y;
  if (uv.x > 0.25f) s->material.glow = 4.0f * uv.x;
}

__kernel void shade_hits(__global const float2* uv, __global float* radiance) {
  const int i = get_global_id(0);
  Surface s;
  look_up(&s, uv[i]);
  radiance[i] = s.material.albedo / s.depth + s.material.glow;
}
