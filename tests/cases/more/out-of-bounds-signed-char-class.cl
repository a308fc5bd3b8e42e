//! about A signed character indexes a constant table.
//! kernel signed_char_class
//! global 256
//! local 64
//! arg buffer char 1024 random -20 100
//! arg buffer int 256 fill 0
//! expect out-of-bounds
//! line 14 15
__constant int weight[8] = {1, 3, 5, 7, 11, 13, 17, 19};
__kernel void signed_char_class(__global const char* text, __global int* out) {
  const int g = get_global_id(0);
  int score = 0;
  for (int i = 0; i < 4; ++i) {
    int cls = text[4 * g + i] >> 4;
    score = score * 2 + weight[cls];
  }
  out[g] = score;
}
