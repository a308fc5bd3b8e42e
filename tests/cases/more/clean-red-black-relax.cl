//! about Red and black cells alternate in global memory within each group.
//! kernel red_black_relax
//! global 256
//! local 64
//! arg buffer float 256 random 0 1
//! expect clean
__kernel void red_black_relax(__global float* u) {
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  for (int it = 0; it < 6; ++it) {
    if (l > 0 && l < 63 && ((l + it) & 1)) {
      float mean = 0.5f * (u[g - 1] + u[g + 1]);
      u[g] = mix(u[g], mean, 0.8f);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
