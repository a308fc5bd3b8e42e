//! about A mem_fence stands where a barrier is needed between staging a header and using it.
//! kernel calibrate
//! global 1024
//! local 128
//! arg buffer int 1024 random 0 1000
//! arg buffer int 16 random 1 50
//! expect data-race uninitialized-read
//! line 14 15 17
#define SYNC() mem_fence(CLK_LOCAL_MEM_FENCE)
typedef struct { int gain, bias; } Calib;
__kernel void calibrate(__global int *adc, __global const Calib *per_board) {
  __local Calib cal;
  if (get_local_id(0) == get_local_size(0) - 1)
    cal = per_board[get_group_id(0)];
  SYNC();
  const size_t i = get_global_id(0);
  adc[i] = adc[i] * cal.gain + cal.bias;
}
