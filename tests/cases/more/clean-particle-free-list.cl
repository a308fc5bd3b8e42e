//! about Emitters pop slots from a free list until it is empty, and add the newborn to a live list.
//! kernel emit
//! global 2048
//! local 128
//! arg buffer float 8192 random -1 1
//! arg buffer int 1500 iota
//! arg buffer int 1 fill 1500
//! arg buffer float 9000 fill 0
//! arg buffer int 1500 fill -1
//! arg buffer int 1 fill 0
//! expect clean
typedef struct { float x, y, vx, vy; int emitter, serial; } Spark;
__kernel void emit(__global const float4* emitters, __global const int* free_slots, __global int* free_count,
                   __global Spark* pool, __global int* live, __global int* live_count) {
  const int i = get_global_id(0);
  const float4 e = emitters[i];
  for (int k = 0; k < 2; ++k) {
    if (e.w < 0.4f * k - 0.2f) return;
    const int top = atomic_dec(free_count);
    if (top <= 0) { atomic_inc(free_count); return; }
    const int slot = free_slots[top - 1], serial = atomic_inc(live_count);
    const Spark s = {e.x, e.y, cos(3.0f * e.z + k), sin(3.0f * e.z + k), i, serial};
    pool[slot] = s;
    live[serial] = slot;
  }
}
