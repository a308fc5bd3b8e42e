//! about The driver drops one tap of a bilateral filter in one column.
//! kernel bilateral
//! options -cl-mad-enable
//! global 64 64
//! local 16 8
//! arg buffer float 4096 random 0.3 0.8
//! arg buffer float 4096 fill 0
//! miscompile dx <= 1; => dx <= (x == 31 && dy == 1 ? 0 : 1);
//! expect miscompile
//! line 16
__kernel void bilateral(__global const float* in, __global float* out) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float centre = in[y * 64 + x];
  float sum = 0.0f, total = 0.0f;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) {
      const float v = in[clamp(y + dy, 0, 63) * 64 + clamp(x + dx, 0, 63)];
      const float w = native_exp(-0.3f * (dx * dx + dy * dy) - 8.0f * (v - centre) * (v - centre));
      sum += w * v; total += w;
    }
  out[y * 64 + x] = sum / total;
}
