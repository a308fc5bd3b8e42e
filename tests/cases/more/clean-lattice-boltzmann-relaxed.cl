//! about A D2Q9 collision under fast relaxed math also stores the small non-equilibrium stress.
//! kernel collide
//! options -cl-fast-relaxed-math
//! global 64 64
//! local 16 8
//! arg buffer float 36864 random 0.9999 1.0001
//! arg buffer float 36864 fill 0
//! arg buffer float 4096 fill 0
//! arg float 1.85
//! expect clean
__constant int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
float weight(int k) { return k == 0 ? 4.0f / 9 : k < 5 ? 1.0f / 9 : 1.0f / 36; }
__kernel void collide(__global const float* in, __global float* out, __global float* shear, float omega) {
  const int x = get_global_id(0), y = get_global_id(1);
  float f[9], rho = 0, ux = 0, uy = 0, stress = 0;
  for (int k = 0; k < 9; ++k) {
    f[k] = weight(k) * in[k * 4096 + ((y - CY[k]) & 63) * 64 + ((x - CX[k]) & 63)];
    rho += f[k]; ux += CX[k] * f[k]; uy += CY[k] * f[k];
  }
  ux /= rho; uy /= rho;
  for (int k = 0; k < 9; ++k) {
    const float cu = 3.0f * (CX[k] * ux + CY[k] * uy);
    const float off = f[k] - weight(k) * rho * (1.0f + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
    stress += CX[k] * CY[k] * off;
    out[k * 4096 + y * 64 + x] = f[k] - omega * off;
  }
  shear[y * 64 + x] = stress;
}
