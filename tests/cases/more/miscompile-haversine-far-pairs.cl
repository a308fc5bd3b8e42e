//! about The driver uses the equatorial radius for the few longest great-circle distances.
//! kernel distance_matrix
//! global 64 32
//! local 16 4
//! arg buffer float 128 random -1.4 1.4
//! arg buffer float 64 random -1.4 1.4
//! arg buffer float 2048 fill 0
//! miscompile 6371.0f * arc => (arc > 2.3f ? 6378.1f : 6371.0f) * arc
//! expect miscompile
//! line 16
static float hav(float a) { const float s = sin(0.5f * a); return s * s; }
__kernel void distance_matrix(__global const float2* from, __global const float2* to, __global float* km) {
  const float2 a = from[get_global_id(0)], b = to[get_global_id(1)];
  const float h = hav(b.x - a.x) + cos(a.x) * cos(b.x) * hav(b.y - a.y);
  const float arc = 2.0f * asin(sqrt(clamp(h, 0.0f, 1.0f)));
  km[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 6371.0f * arc;
}
