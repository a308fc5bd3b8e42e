//! about Loaders and workers wait at different barriers in the two arms of an if.
//! kernel haar_split
//! global 512
//! local 64
//! arg buffer int 256 random -50 50
//! arg buffer int 256 fill 0
//! expect barrier-divergence
//! line 9 13 15 18
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
__kernel void haar_split(__global const int* in, __global int* out) {
  __local int stage[32];
  const int t = get_local_id(0), base = get_group_id(0) * 32;
  if (t >= 32) {
    stage[t - 32] = in[base + t - 32];
    SYNC();
  } else {
    const int pair = 2 * (t & 15);
    SYNC();
    out[base + t] = t < 16 ? hadd(stage[pair], stage[pair + 1]) : stage[pair] - stage[pair + 1];
  }
}
