// Copies one group's __local memory out at each barrier. It runs on any device.
// The output holds a count, each variable's address, then for each visit a line and the bytes.

typedef struct {
  __global uint* out;
  uint visits;
  uint watched;
  __local uchar* variables[__CS_VARIABLES];
} __cs_probe;

__constant uint __cs_sizes[] = {__CS_SIZES};

static bool __cs_is_watched(void) {
  return get_group_id(0) == __CS_GROUP_0 && get_group_id(1) == __CS_GROUP_1 && get_group_id(2) == __CS_GROUP_2;
}
static uint __cs_item(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
static uint __cs_items(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// Both devices start from the same bytes, so slots that nothing writes cannot differ. Functions with
// barriers are inlined, because rusticl 24.0 crashes on them otherwise.
static __attribute__((always_inline)) void __cs_watch(__cs_probe* probe, uint index, __local uchar* variable) {
  probe->variables[index] = variable;
  probe->watched = index + 1;
  if (__cs_is_watched()) {
    if (__cs_item() == 0) probe->out[1 + index] = (uint)(size_t)variable;
    for (uint i = __cs_item(); i < __cs_sizes[index]; i += __cs_items()) variable[i] = 0xcd;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

static __attribute__((always_inline)) void __cs_dump(__cs_probe* probe, uint line) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (__cs_is_watched() && probe->visits < __CS_MOST_VISITS) {
    __global uint* record = probe->out + 1 + __CS_VARIABLES + probe->visits * __CS_RECORD_WORDS;
    __global uchar* bytes = (__global uchar*)(record + 1);
    if (__cs_item() == 0) {
      probe->out[0] = probe->visits + 1;
      record[0] = line;
    }
    for (uint index = 0; index < __CS_VARIABLES; bytes += __cs_sizes[index++])
      for (uint i = __cs_item(); index < probe->watched && i < __cs_sizes[index]; i += __cs_items())
        bytes[i] = probe->variables[index][i];
  }
  probe->visits += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
}

#undef barrier
#define barrier(flags) (barrier(flags), __cs_dump(__cs, __LINE__))
