// Puts the functions of control.cl or slice.cl in place of the built-in ones.

static size_t __cs_global_size(uint d) { return __cs_num_groups(d) * get_local_size(d); }
static size_t __cs_local_linear_id(void) {
  return (__cs_local_id(2) * get_local_size(1) + __cs_local_id(1)) * get_local_size(0) + __cs_local_id(0);
}
static size_t __cs_group_linear_id(void) {
  return (__cs_group_id(2) * __cs_num_groups(1) + __cs_group_id(1)) * __cs_num_groups(0) + __cs_group_id(0);
}
static size_t __cs_global_linear_id(void) {
  return ((__cs_global_id(2) - __cs_global_offset(2)) * __cs_global_size(1) + __cs_global_id(1) - __cs_global_offset(1)) *
             __cs_global_size(0) + __cs_global_id(0) - __cs_global_offset(0);
}

#undef get_local_id
#undef get_global_id
#undef get_global_offset
#undef get_num_groups
#undef get_group_id
#undef get_global_size
#undef get_local_linear_id
#undef get_global_linear_id
#define get_local_id __cs_local_id
#define get_global_id __cs_global_id
#define get_global_offset __cs_global_offset
#define get_num_groups __cs_num_groups
#define get_group_id __cs_group_id
#define get_global_size __cs_global_size
#define get_local_linear_id __cs_local_linear_id
#define get_global_linear_id __cs_global_linear_id
