//! about One lane of a vector division has a zero divisor, and its result is stored.
//! kernel mean_colour
//! global 64
//! local 16
//! arg buffer int 256 random 1 9
//! arg buffer int 256 fill 0
//! expect undefined-behavior
//! line 12
kernel void mean_colour(global const int4* count, global int4* out) {
  int4 divisor = count[get_global_id(0)];
  if (get_global_id(0) == 40) divisor.z = count[0].x / 100;
  out[get_global_id(0)] = (int4)(1000) / divisor;
}
