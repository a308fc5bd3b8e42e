//! about Tessellation takes vertices and indices from two counters; the indices refer to the vertex tickets.
//! kernel fans
//! global 2048
//! local 64
//! arg buffer float 8192 random 0 10
//! arg buffer float 28672 fill 0
//! arg buffer int 30720 fill -1
//! arg buffer int 2 fill 0
//! expect clean
__kernel void fans(__global const float4* discs, __global float2* vertices, __global int* indices, __global int* used) {
  const float4 d = discs[get_global_id(0)];
  if (d.w < 4.0f) return;
  const int n = 3 + min((int)(d.z * 0.5f), 4);
  const int v = atomic_add(&used[0], n), t = atomic_add(&used[1], n - 2);
  for (int k = 0; k < n; ++k) vertices[v + k] = d.xy + d.z * (float2)(cospi(2.0f * k / n), sinpi(2.0f * k / n));
  for (int k = 0; k < n - 2; ++k) vstore3((int3)(v, v + k + 1, v + k + 2), t + k, indices);
}
