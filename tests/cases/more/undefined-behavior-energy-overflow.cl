//! about A sum of squared samples overflows int before it is widened.
//! kernel energy_overflow
//! global 256
//! local 64
//! arg buffer short 2048 random -30000 30000
//! arg buffer float 256 fill 0
//! expect undefined-behavior
//! line 14 16 17
__kernel void energy_overflow(__global const short* pcm, __global float* power) {
  const int g = get_global_id(0);
  int sum = 0;
  for (int i = 0; i < 8; ++i) {
    int s = pcm[8 * g + i];
    sum += s * s;
  }
  long wide = sum;
  power[g] = wide / 8.0f;
}
