//! about The angle between nearly equal rotations comes from acos close to one.
//! kernel blend
//! global 4096
//! local 128
//! arg buffer float 16384 random -1 1
//! arg buffer float 16384 random -0.0005 0.0005
//! arg buffer float 4096 fill 0
//! arg buffer float 16384 fill 0
//! expect clean
__kernel void blend(__global const float4* pose, __global const float4* nudge, __global float* angle, __global float4* out) {
  const int i = get_global_id(0);
  const float4 a = normalize(pose[i]), b = normalize(a + nudge[i]);
  const float theta = acos(fmin(dot(a, b), 1.0f));
  angle[i] = degrees(2.0f * theta);
  out[i] = theta < 4e-4f ? normalize(mix(a, b, 0.3f)) : (sin(0.7f * theta) * a + sin(0.3f * theta) * b) / sin(theta);
}
