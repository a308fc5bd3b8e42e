//! about Each work-item leaves the iteration on its own residual.
//! kernel private_convergence
//! global 256
//! local 64
//! arg buffer float 256 random 0 9
//! arg buffer float 256 fill 0
//! expect barrier-divergence
//! line 16 18 19
__kernel void private_convergence(__global const float* in, __global float* out) {
  __local float t[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  float v = in[g];
  for (int it = 0; it < 6; ++it) {
    t[l] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    float r = t[(l + 1) & 63] - v;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (fabs(r) < 0.5f) break;
    v += 0.3f * r;
  }
  out[g] = v;
}
