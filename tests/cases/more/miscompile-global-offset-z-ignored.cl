//! about The driver leaves the global offset out of the third coordinate in one helper.
//! kernel lapse
//! global 8 8 6
//! local 4 4 2
//! offset 0 0 2
//! arg buffer float 512 random 280 290
//! arg float 0.0065
//! miscompile (float)get_global_id(2) => (float)(get_global_id(2) - get_global_offset(2))
//! expect miscompile
//! line 13 16 17
#define CELL ((get_global_id(2) * 8 + get_global_id(1)) * 8 + get_global_id(0))
float altitude(void) {
  return 12.5f * (float)get_global_id(2);
}
__kernel void lapse(__global float *kelvin, float rate) {
  const float drop = rate * altitude();
  kelvin[CELL] -= drop;
}
