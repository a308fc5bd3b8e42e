// Runs a box of work-groups as if it were part of the whole launch. The box is launched at its own
// global offset; __CS_OFFSET and __CS_GROUPS give the whole launch's, by dimension.

static size_t __cs_local_id(uint d) { return get_local_id(d); }
static size_t __cs_global_id(uint d) { return get_global_id(d); }
static size_t __cs_global_offset(uint d) { return __CS_OFFSET(d); }
static size_t __cs_num_groups(uint d) { return __CS_GROUPS(d); }
static size_t __cs_group_id(uint d) {
  return (get_global_offset(d) - __CS_OFFSET(d)) / get_local_size(d) + get_group_id(d);
}
