//! about Floats are summed by compare-and-swap in any order, and the driver makes one bin's terms 0.1% too large.
//! kernel power_by_band
//! global 1024
//! local 64
//! arg buffer float 1024 random 0.5 2
//! arg buffer uchar 1024 random 0 32
//! arg buffer float 32 fill 0
//! miscompile level * level => level * level * (band[i] == 21 ? 1.001f : 1.0f)
//! expect miscompile
//! line 15 24
void accumulate(__global float* total, float term) {
  int expected, seen = 0;
  do {
    expected = seen;
    seen = atomic_cmpxchg((volatile __global int*)total, expected,
                          as_int(as_float(expected) + term));
  } while (seen != expected);
}

__kernel void power_by_band(__global const float* amplitude, __global const uchar* band,
                            __global float* power) {
  const int i = get_global_id(0);
  const float level = amplitude[i];
  accumulate(power + band[i], level * level);
}
