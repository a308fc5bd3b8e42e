//! about Many points write the same bytes to a brick's occupancy cell and to a shared dirty flag.
//! kernel mark_bricks
//! global 16 8 8
//! local 4 4 4
//! offset 4 0 8
//! arg buffer ushort 3072 random 0 512
//! arg buffer uchar 512 fill 0
//! arg buffer short 1024 fill -1
//! arg buffer int 16 fill 0
//! expect clean
__kernel void mark_bricks(__global const ushort* xyz, __global uchar* occupied,
                          __global short2* atlas, __global int* touches_floor) {
  __local int any_low;
  const size_t i = ((get_global_id(2) - get_global_offset(2)) * 8 + get_global_id(1)) * 16 +
                   get_global_id(0) - get_global_offset(0);
  const bool leader = !(get_local_id(0) | get_local_id(1) | get_local_id(2));
  if (leader) any_low = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int3 b = convert_int3(vload3(i, xyz)) >> 6;
  const int brick = b.x + 8 * (b.y + 8 * b.z);
  occupied[brick] = 1;
  atlas[brick] = (short2)((short)(brick % 32 * 64), (short)(brick / 32 * 64));
  if (xyz[3 * i + 2] < 5) any_low = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (leader) touches_floor[get_group_id(0) + 4 * (get_group_id(1) + 2 * get_group_id(2))] = any_low;
}
