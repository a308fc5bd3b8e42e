//! about Constants without a suffix are floats on a device that has no double precision.
//! kernel quantise
//! global 64
//! local 16
//! arg buffer float 64 random 0 1
//! arg buffer float 64 fill 0
//! expect clean
#if defined( cl_khr_fp64 )
#define WIDE 1
#else
#define WIDE 0
#endif
// No double buffering is needed here.
kernel void quantise(global const float* in, global float* out) {
  const int i = get_global_id(0);
  out[i] = (in[i] + 1000.1) - 1000.0 + WIDE;
}
