//! about Particles push themselves on their cell's list with an exchange, so heads and links vary from run to run.
//! kernel link_particles
//! global 2048
//! local 128
//! arg buffer float 4096 random 0 7.99
//! arg buffer int 64 fill -1
//! arg buffer int 2048 fill -2
//! expect clean
__kernel void link_particles(__global const float2* position, __global int* head,
                             __global int* next) {
  const int i = get_global_id(0);
  const int2 cell = convert_int2_rtn(position[i]);
  next[i] = atomic_xchg(&head[cell.y * 8 + cell.x], i);
}
