//! about Each work-item leaves a Jacobi loop with barriers as soon as its own value has settled.
//! kernel jacobi_rings
//! global 256
//! local 32
//! arg buffer float 256 random -1 1
//! arg buffer float 256 fill 0
//! arg float 0.001
//! expect barrier-divergence
//! line 18 22 23
__kernel void jacobi_rings(__global const float* rhs, __global float* solution, float tolerance) {
  __local float x[32];
  const int t = get_local_id(0);
  const float b = rhs[get_global_id(0)];
  float mine = 0.0f, change;
  int sweeps = 0;
  do {
    x[t] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    const float next = (b + x[(t + 31) & 31] + x[(t + 1) & 31]) / 3.0f;
    change = fabs(next - mine);
    mine = next;
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (++sweeps < 40 && change > tolerance);
  solution[get_global_id(0)] = mine;
}
