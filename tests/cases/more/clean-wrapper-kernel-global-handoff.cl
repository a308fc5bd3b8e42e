//! about A kernel calls two others that declare no local memory, and hands data over in global memory behind a global fence.
//! kernel fused
//! global 512
//! local 64
//! arg buffer int 512 random -300 300
//! arg buffer int 512 fill 0
//! arg buffer int 512 fill 0
//! expect clean
__kernel void rectify(__global const int *in, __global int *tmp) {
  tmp[get_global_id(0)] = max(in[get_global_id(0)], 0);
}
__kernel void pool3(__global const int *tmp, __global int *out) {
  const int n = get_local_size(0), t = get_local_id(0);
  __global const int *row = tmp + get_group_id(0) * n;
  out[get_global_id(0)] = max(row[t], max(row[t ? t - 1 : 0], row[t + 1 < n ? t + 1 : t]));
}
__kernel void fused(__global const int *in, __global int *tmp, __global int *out) {
  rectify(in, tmp);
  barrier(CLK_GLOBAL_MEM_FENCE);
  pool3(tmp, out);
}
