//! about With no local size given, each group stages a table with a strided loop that is right for every shape.
//! kernel apply_twice
//! global 36 20
//! offset 3 2
//! arg buffer uchar 960 random 0 256
//! arg buffer uchar 256 random 0 256
//! arg buffer uchar 960 fill 0
//! arg int 40
//! expect clean
#define FLAT_ID (get_local_id(1) * get_local_size(0) + get_local_id(0))
#define FLAT_SIZE (get_local_size(0) * get_local_size(1))
#define FOR_GROUP(i, n) for (size_t i = FLAT_ID; i < (n); i += FLAT_SIZE)
__kernel void apply_twice(__global const uchar *img, __global const uchar *curve, __global uchar *out, int pitch) {
  __local uchar once[256], twice[256];
  FOR_GROUP(i, 256) once[i] = curve[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_GROUP(i, 256) twice[i] = once[once[i]];
  barrier(CLK_LOCAL_MEM_FENCE);
  const size_t at = get_global_id(1) * pitch + get_global_id(0);
  out[at] = twice[img[at]];
}
