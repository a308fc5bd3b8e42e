//! about A periodic wrap with % goes negative.
//! kernel negative_remainder
//! global 256
//! local 64
//! arg buffer float 256 random 0 1
//! arg buffer int 256 random -3 -1
//! arg buffer float 256 fill 0
//! expect out-of-bounds
//! line 10 13 15
int wrap(int i, int n) { return i % n; }
__kernel void negative_remainder(__global const float* rho, __global const int* wind, __global float* out) {
  const int g = get_global_id(0);
  int from = wrap(g + wind[g], 256);
  float here = rho[g];
  float upstream = rho[from];
  float flux = 0.25f * (upstream - here);
  out[g] = here + flux;
}
