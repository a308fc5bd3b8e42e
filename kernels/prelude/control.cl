// The block through which the checker steers an instrumented kernel on the shadow, and the
// work-item functions that obey it. `ControlHeader` in shadow/source/instrument/control.h is its twin.

typedef struct {
  ulong first_group[3];
  ulong groups[3];  // of the whole launch; zeros if all of it runs
  uint order_seed;  // 0 keeps the order, 1 reverses it, others shuffle
  uint noise_seed;
  uint noise_scale;
  int noise_bias;
  uint flush_denormals;  // the sizes of the types that flush, and 1 if the zero keeps its sign
  uint liberties;        // with overflow and NaN: 0 takes none, 1 all, others some
  float texel_error;   // in a sampler's coordinates
  float filter_error;  // in its result
} __cs_header;

#define __cs_control ((__global __cs_header*)__CS_CONTROL_ADDRESS)
#define __CS_HELPER static __attribute__((overloadable))

static uint __cs_hash(uint x) {
  x = (x ^ (x >> 16)) * 0x45d9f3b5u;
  x = (x ^ (x >> 15)) * 0x2c1b3c6du;
  return x ^ (x >> 16);
}

// A bijection on 0 to count - 1: one on the next power of two, applied until it lands inside.
static uint __cs_shuffled(uint id, uint count, uint seed) {
  const uint bits = 32 - clz(count - 1), mask = 0xffffffffu >> (32 - bits);
  do {
    for (uint pass = 0; pass < 3; ++pass) {
      const uint key = __cs_hash(seed * 3 + pass);
      id = (id * (key | 1) + (key >> 12)) & mask;
      id ^= id >> (bits / 2 + 1);
    }
  } while (id >= count);
  return id;
}

static __attribute__((noinline, pure)) size_t __cs_reordered(size_t id, size_t count, uint salt) {
  const uint seed = __cs_control->order_seed;
  if (seed == 0 || count < 2) return id;
  return seed == 1 ? count - 1 - id : __cs_shuffled((uint)id, (uint)count, seed * 1021 + salt);
}

static size_t __cs_local_id(uint d) {
  return __cs_reordered(get_local_id(d), get_local_size(d), d + 7 * (uint)get_group_id(0));
}
static size_t __cs_group_id(uint d) {
  return d > 2 ? 0 : __cs_control->first_group[d] + __cs_reordered(get_group_id(d), get_num_groups(d), d + 3);
}
static size_t __cs_num_groups(uint d) {
  return d > 2 || __cs_control->groups[d] == 0 ? get_num_groups(d) : __cs_control->groups[d];
}
static size_t __cs_global_id(uint d) {
  return get_global_offset(d) + __cs_group_id(d) * get_local_size(d) + __cs_local_id(d);
}
static size_t __cs_global_offset(uint d) { return get_global_offset(d); }
