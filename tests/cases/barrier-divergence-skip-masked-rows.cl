//! about Rows that a mask switches off store a zero and return, ahead of a barrier that a macro hides.
//! kernel scale_rows
//! global 64 16
//! local 64 4
//! arg buffer int 1024 random -99 99
//! arg buffer int 64 random 1 9
//! arg buffer int 1024 fill -1
//! arg uint 56797
//! expect barrier-divergence
//! line 11 18 20 22
#define SYNC_GROUP() barrier(CLK_LOCAL_MEM_FENCE)

__kernel void scale_rows(__global const int* in, __global const int* gains, __global int* out,
                         uint row_mask) {
  __local int gain[64];
  const int x = get_local_id(0), y = get_global_id(1);
  if (get_local_id(1) == 0) gain[x] = gains[x];
  if (!(row_mask >> y & 1)) {
    out[y * 64 + x] = 0;
    return;
  }
  SYNC_GROUP();
  out[y * 64 + x] = in[y * 64 + x] * gain[x];
}
