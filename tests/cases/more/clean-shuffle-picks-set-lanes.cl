//! about A wide vector is filled by halves and swizzles over several branches, and a shuffle picks only lanes that were set.
//! kernel repack
//! global 640
//! arg buffer uchar 2560 random 0 256
//! arg buffer uchar 2560 fill 0
//! arg int 1
//! expect clean
__kernel void repack(__global const uchar4 *src, __global uchar4 *dst, int premultiply) {
  const uchar4 p = src[get_global_id(0)];
  uchar8 both;
  uchar4 pick = (uchar4)(2, 1, 0, 3);
  both.lo = p;
  if (premultiply && p.w < 200) {
    both.s456 = convert_uchar3_sat(convert_int3(p.xyz) * (int)p.w / 255);
    pick.xyz += (uchar3)(4);
  }
  dst[get_global_id(0)] = shuffle(both, pick);
}
