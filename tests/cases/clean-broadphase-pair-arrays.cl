//! about Overlapping spheres are appended to three parallel arrays through one atomic counter.
//! kernel find_pairs
//! global 256
//! local 32
//! arg buffer float 1024 random 0 1
//! arg buffer uint 1 fill 0
//! arg buffer int 32640 fill -1
//! arg buffer int 32640 fill -1
//! arg buffer float 32640 fill 0
//! expect clean
__kernel void find_pairs(__global const float4* body, volatile __global uint* count,
                         __global int* first, __global int* second, __global float* depth) {
  const int a = get_global_id(0), n = get_global_size(0);
  const float4 me = body[a];
  for (int b = a + 1; b < n; ++b) {
    const float overlap = 0.12f * (me.w + body[b].w) - distance(me.xyz, body[b].xyz);
    if (overlap <= 0.0f) continue;
    const uint slot = atomic_inc(count);
    first[slot] = a;
    second[slot] = b;
    depth[slot] = overlap;
  }
}
