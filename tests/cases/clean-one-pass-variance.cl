//! about Variance as mean of squares minus squared mean, on data far from zero: most digits cancel.
//! kernel row_spread
//! global 256
//! local 32
//! arg buffer float 8192 random 999 1001
//! arg buffer float 512 fill 0
//! arg int 32
//! expect clean
typedef float real;
typedef struct { real mean, deviation; } Spread;
#define SQ(v) ((v) * (v))

__kernel void row_spread(__global const real* samples, __global Spread* out, int width) {
  const int row = get_global_id(0);
  real sum = 0, squares = 0;
  for (int k = 0; k < width; ++k) {
    const real v = samples[row * width + k];
    sum += v;
    squares += SQ(v);
  }
  const real mean = sum / width;
  out[row].mean = mean;
  out[row].deviation = sqrt(fmax(squares / width - SQ(mean), 0.0f));
}
