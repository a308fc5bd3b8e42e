// For a launch that runs as one work-item after another, each at its own global offset.
// __CS_TURN_OFFSET, __CS_TURN_LOCAL and __CS_TURN_GROUPS give the whole launch's sizes, by dimension.
// Other preludes may follow this one.

static size_t __cs_turn_index(uint d) { return get_global_id(d) - __CS_TURN_OFFSET(d); }
static size_t __cs_turn_global_size(uint d) { return __CS_TURN_GROUPS(d) * __CS_TURN_LOCAL(d); }
static size_t __cs_turn_local_id(uint d) { return __cs_turn_index(d) % __CS_TURN_LOCAL(d); }
static size_t __cs_turn_group_id(uint d) { return __cs_turn_index(d) / __CS_TURN_LOCAL(d); }
static size_t __cs_turn_offset(uint d) { return __CS_TURN_OFFSET(d); }
static size_t __cs_turn_local_size(uint d) { return __CS_TURN_LOCAL(d); }
static size_t __cs_turn_num_groups(uint d) { return __CS_TURN_GROUPS(d); }

#undef get_global_size
#undef get_local_id
#undef get_group_id
#undef get_global_offset
#undef get_local_size
#undef get_enqueued_local_size
#undef get_num_groups
#undef get_local_linear_id
#undef get_global_linear_id
#define get_global_size __cs_turn_global_size
#define get_local_id __cs_turn_local_id
#define get_group_id __cs_turn_group_id
#define get_global_offset __cs_turn_offset
#define get_local_size __cs_turn_local_size
#define get_enqueued_local_size __cs_turn_local_size
#define get_num_groups __cs_turn_num_groups
#define get_local_linear_id() \
  ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define get_global_linear_id() \
  ((__cs_turn_index(2) * get_global_size(1) + __cs_turn_index(1)) * get_global_size(0) + __cs_turn_index(0))
