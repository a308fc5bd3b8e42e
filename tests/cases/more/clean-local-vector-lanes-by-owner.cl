//! about Two work-items write the even and the odd lanes of one local vector through scalar pointers, with no byte shared.
//! kernel mid_side
//! global 512
//! local 64
//! arg buffer short 1024 random -9000 9000
//! arg buffer int 1024 fill 0
//! expect clean
#define LID ((int)get_local_id(0))
inline void put(__local int *frame, int channel, short2 s) {
  frame[channel] = s.x;
  frame[channel + 2] = s.y;
}
__kernel void mid_side(__global const short2 *pcm, __global int4 *out) {
  __local int4 frames[32];
  put((__local int *)&frames[LID >> 1], LID & 1, pcm[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LID < 32) {
    int4 f = frames[LID], r;
    r.even = (f.even + f.odd) >> 1;
    r.odd = f.even - f.odd;
    out[get_group_id(0) * 32 + LID] = r;
  }
}
