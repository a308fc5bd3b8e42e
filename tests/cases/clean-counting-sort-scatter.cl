//! about Items are scattered into their key's bucket by atomic cursors; each also records the slot that it got.
//! kernel scatter_by_cell
//! global 2048
//! local 64
//! arg buffer float 2048 random 0 50
//! arg buffer int 16 fill 0
//! arg buffer int 2048 fill -1
//! arg buffer float 2048 fill 0
//! arg buffer int 2048 fill -1
//! expect clean
#define PER_CELL 128
uint cell_of(uint id) { return (id * 7u + (id >> 4)) & 15u; }

__kernel void scatter_by_cell(__global const float* mass, __global int* cursor,
                              __global int* sorted_id, __global float* sorted_mass,
                              __global int* slot_of) {
  const uint id = get_global_id(0), cell = cell_of(id);
  const int slot = cell * PER_CELL + atomic_inc(&cursor[cell]);
  sorted_id[slot] = id;
  sorted_mass[slot] = mass[id];
  slot_of[id] = slot;
}
