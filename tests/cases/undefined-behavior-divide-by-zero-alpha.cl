//! about Colours are divided by their alpha in integers, and a few pixels are fully transparent.
//! kernel unpremultiply
//! global 2048
//! local 64
//! arg buffer uchar 8192 random 0 256
//! arg buffer uchar 8192 fill 0
//! expect undefined-behavior
//! line 9 13
#define DIV_ROUND(a, b) (((a) + (b) / 2) / (b))

__kernel void unpremultiply(__global const uchar4* in, __global uchar4* out) {
  const int4 p = convert_int4(in[get_global_id(0)]);
  const int3 straight = DIV_ROUND(p.xyz * 255, p.w);
  out[get_global_id(0)] = convert_uchar4_sat((int4)(straight, p.w));
}
