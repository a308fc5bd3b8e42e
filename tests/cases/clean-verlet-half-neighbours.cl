//! about Each close pair is entered in both particles' neighbour lists, with the slot of its mirror entry.
//! kernel neighbours
//! global 1024
//! local 64
//! arg buffer float 2048 random 0 24
//! arg buffer int 1024 fill 0
//! arg buffer float 98304 fill 0
//! expect clean
typedef struct { int other, mirror; float distance; } Link;
__kernel void neighbours(__global const float2* p, __global int* count, __global Link* links) {
  const int i = get_global_id(0);
  for (int j = i + 1; j < 1024; ++j) {
    const float2 d = p[j] - p[i];
    const float r2 = d.x * d.x + d.y * d.y;
    if (r2 >= 1.21f) continue;
    const int a = atomic_inc(&count[i]), b = atomic_inc(&count[j]);
    if (a >= 32 || b >= 32) continue;
    const Link mine = {j, b, sqrt(r2)}, theirs = {i, a, sqrt(r2)};
    links[i * 32 + a] = mine;
    links[j * 32 + b] = theirs;
  }
}
