//! about A random neighbour is picked modulo the vertex's degree, which is zero for isolated vertices.
//! kernel pick_edge
//! global 1024
//! local 64
//! arg buffer uint 1024 random 0 12
//! arg buffer uint 1024 fill 0
//! arg uint 2463534242
//! expect undefined-behavior
//! line 14 19
uint below(uint state, uint bound) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state % bound;
}

__kernel void pick_edge(__global const uint* degree, __global uint* edge, uint seed) {
  const uint v = get_global_id(0);
  edge[v] = below(seed + v, degree[v]);
}
