//! about Grid points lie on the surface itself, so rounding decides their side and with it whole case codes.
//! kernel cube_codes
//! global 16 16 16
//! local 4 4 4
//! offset 2 2 2
//! arg buffer uchar 4096 fill 0
//! arg buffer uint 1 fill 0
//! arg float 0.1
//! arg float 0.9
//! expect clean
#define LOCAL_INDEX(d) (int)(get_global_id(d) - get_global_offset(d))

__kernel void cube_codes(__global uchar* codes, __global uint* crossed, float pitch, float radius) {
  const int3 cell = (int3)(get_global_id(0), get_global_id(1), get_global_id(2)) - 10;
  uint code = 0;
  for (int c = 0; c < 8; ++c) {
    const float3 p = convert_float3(cell + (int3)(c & 1, (c >> 1) & 1, c >> 2)) * pitch;
    code |= (uint)(length(p) < radius) << c;
  }
  codes[(LOCAL_INDEX(2) * 16 + LOCAL_INDEX(1)) * 16 + LOCAL_INDEX(0)] = code;
  if (code != 0 && code != 255) atomic_inc(crossed);
}
