//! about Map projection by tan and log near the pole, cut into integer tiles and pixels at a deep zoom.
//! kernel tiles
//! global 8192
//! local 128
//! arg buffer float 8192 random 75 85
//! arg buffer float 8192 random -180 180
//! arg buffer int 16384 fill 0
//! arg buffer uchar 16384 fill 0
//! expect clean
__kernel void tiles(__global const float* latitude, __global const float* longitude, __global int2* tile, __global uchar2* pixel) {
  const int i = get_global_id(0);
  const float y = 0.5f - log(tan(M_PI_4_F + 0.5f * radians(latitude[i]))) / (2.0f * M_PI_F);
  const int2 p = convert_int2_sat((float2)(longitude[i] / 360.0f + 0.5f, y) * 16777216.0f);
  tile[i] = p >> 8;
  pixel[i] = convert_uchar2(p & 255);
}
