//! about Sphere tracing stops at a float threshold and takes a normal from tiny differences.
//! kernel march
//! global 40 32
//! arg buffer float 5120 fill 0
//! expect clean
static float scene(float3 p) {
  const float2 q = (float2)(length(p.xz) - 1.0f, p.y);
  return fmin(length(q) - 0.35f + 0.02f * sin(14.0f * p.x), p.y + 0.8f);
}
__kernel void march(__global float4* gbuffer) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float3 eye = (float3)(0.0f, 0.9f, -3.0f);
  const float3 dir = fast_normalize((float3)((x - 20) / 32.0f, (8 - y) / 32.0f, 1.0f));
  float t = 0.0f;
  for (int i = 0; i < 64 && t < 30.0f; ++i) {
    const float d = scene(eye + t * dir);
    if (d < 1e-3f) goto hit;
    t += d;
  }
  gbuffer[y * 40 + x] = (float4)(0.0f, 0.0f, 0.0f, INFINITY);
  return;
hit:;
  const float3 p = eye + t * dir;
  const float2 e = (float2)(1e-4f, 0.0f);
  const float3 g = (float3)(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p);
  gbuffer[y * 40 + x] = (float4)(normalize(g), t);
}
