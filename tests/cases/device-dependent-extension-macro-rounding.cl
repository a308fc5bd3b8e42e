//! about A path chosen by compiler macros rounds its average up, and the fallback rounds it down.
//! kernel halve_width
//! global 2048
//! local 64
//! arg buffer uchar 4096 random 0 256
//! arg buffer uchar 2048 fill 0
//! expect device-dependent
//! line 9 10 12 17
#if defined(__x86_64__) || defined(__aarch64__) || defined(cl_amd_media_ops)
#define AVERAGE(a, b) rhadd(a, b)
#else
#define AVERAGE(a, b) (((a) + (b)) >> 1)
#endif

__kernel void halve_width(__global const uchar2* in, __global uchar* out) {
  const uchar2 pair = in[get_global_id(0)];
  out[get_global_id(0)] = AVERAGE(pair.x, pair.y);
}
