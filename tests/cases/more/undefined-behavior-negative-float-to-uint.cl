//! about A negative grid coordinate is cast from float to uint.
//! kernel cell_keys
//! global 1024
//! local 64
//! arg buffer float 2048 random -4 60
//! arg buffer uint 1024 fill 0
//! arg float 0.5
//! expect undefined-behavior
//! line 10 13
#define CELL(v) ((uint)floor((v) * inv_size))
__kernel void cell_keys(__global const float2 *pos, __global uint *key, float inv_size) {
  const float2 p = pos[get_global_id(0)];
  const uint cx = CELL(p.x), cy = CELL(p.y);
  key[get_global_id(0)] = (cx * 73856093u ^ cy * 19349663u) % 4093u;
}
