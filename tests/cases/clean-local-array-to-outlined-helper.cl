//! about A static helper that is kept out of line always gets the same local array.
//! kernel mirror
//! global 64
//! local 32
//! arg buffer float 64 random -1 1
//! expect clean
static __attribute__((noinline)) float doubled(__local float* values, int i) { return values[i] * 2.0f; }
__kernel void mirror(__global float* data) {
  __local float tile[32];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = doubled(tile, 31 - get_local_id(0));
}
