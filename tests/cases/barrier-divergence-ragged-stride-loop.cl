//! about A strided loop holds barriers, and the row's length gives some work-items one more turn than others.
//! kernel pair_products
//! global 512
//! local 64
//! arg buffer int 1824 random -20 20
//! arg buffer int 512 fill 0
//! arg int 224
//! expect barrier-divergence
//! line 14 16 18
__kernel void pair_products(__global const int* rows, __global int* out, int length) {
  __local int chunk[64];
  const int t = get_local_id(0);
  int sum = 0;
  for (int k = t; k < length; k += 64) {
    chunk[t] = rows[get_group_id(0) * length + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += chunk[t] * chunk[t ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}
