//! about A local FFT with native twiddles of a pure tone; the phase and decibels of empty bins are rounding noise.
//! kernel spectrum
//! global 2048
//! local 64
//! arg buffer int 32 random 1 30
//! arg buffer float 4096 fill 0
//! arg buffer float 4096 fill 0
//! expect clean
__kernel void spectrum(__global const int* tone, __global float* decibels, __global float* phase) {
  __local float2 buffer[2][128];
  const int l = get_local_id(0), g = get_group_id(0);
  for (int k = l; k < 128; k += 64) buffer[0][k] = (float2)(cospi(tone[g] * k / 64.0f + 0.1f), 0.0f);
  int from = 0;
  for (int p = 1; p < 128; p <<= 1, from ^= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int k = l & (p - 1);
    const float angle = -M_PI_F * k / p, c = native_cos(angle), s = native_sin(angle);
    const float2 a = buffer[from][l], b = buffer[from][l + 64], t = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    buffer[from ^ 1][2 * l - k] = a + t;
    buffer[from ^ 1][2 * l - k + p] = a - t;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = l; k < 128; k += 64) {
    const float2 v = buffer[from][k];
    decibels[g * 128 + k] = 10.0f * log10(dot(v, v) + 1e-20f);
    phase[g * 128 + k] = atan2(v.y, v.x);
  }
}
