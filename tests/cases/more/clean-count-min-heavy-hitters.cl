//! about A count-min sketch reports a flow when its running estimate passes a threshold.
//! kernel sketch
//! global 8192
//! local 128
//! arg buffer float 8192 random 0 1
//! arg buffer uint 8192 random 40 1500
//! arg buffer uint 1024 fill 0
//! arg buffer uint 16384 fill 0
//! arg buffer uint 1 fill 0
//! expect clean
__kernel void sketch(__global const float* u, __global const uint* bytes, __global uint* cells,
                     __global uint2* alarms, __global uint* count) {
  const int i = get_global_id(0);
  const uint flow = (uint)(u[i] * u[i] * u[i] * 2000.0f);
  uint estimate = UINT_MAX;
  for (uint row = 0; row < 4; ++row) {
    const uint column = ((flow + 1) * (0x9e3779b1u + row * 0x3c6ef372u)) >> 24;
    estimate = min(estimate, atomic_add(&cells[row * 256 + column], bytes[i]));
  }
  if (estimate < 25000 && estimate + bytes[i] >= 25000) alarms[atomic_inc(count)] = (uint2)(flow, estimate + bytes[i]);
}
