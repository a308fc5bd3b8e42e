//! about The driver gets the integer quadrant of the strongest gradients wrong, beside floats that round differently.
//! kernel sobel
//! global 64 64
//! local 8 8
//! arg buffer float 4356 random 0 1
//! arg buffer float 12288 fill 0
//! miscompile (gx < 0.0f) + 2 * (gy < 0.0f) => (gx < 0.0f) + 2 * (gy < 0.0f && gy > -2.8f)
//! expect miscompile
//! line 19
typedef struct { float strength, angle; int quadrant; } Edge;
__kernel void sobel(__global const float* in, __global Edge* out) {
  const int x = get_global_id(0), y = get_global_id(1);
  __global const float* p = in + (y + 1) * 66 + x + 1;
  const float gx = p[-65] + 2.0f * p[1] + p[67] - p[-67] - 2.0f * p[-1] - p[65];
  const float gy = p[65] + 2.0f * p[66] + p[67] - p[-67] - 2.0f * p[-66] - p[-65];
  Edge e;
  e.strength = native_sqrt(gx * gx + gy * gy);
  e.angle = atan2(gy, gx);
  e.quadrant = (gx < 0.0f) + 2 * (gy < 0.0f);
  out[y * 64 + x] = e;
}
