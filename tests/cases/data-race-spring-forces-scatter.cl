//! about Springs add their forces to shared end points without atomics.
//! kernel spring_forces
//! global 1024
//! local 64
//! arg buffer int 2048 random 0 600
//! arg buffer float 2400 random -1 1
//! arg buffer float 2400 fill 0
//! arg float 40
//! expect data-race
//! line 16 17
__kernel void spring_forces(__global const int2* spring, __global const float4* pos, __global float4* force, float k) {
  const int2 s = spring[get_global_id(0)];
  if (s.x == s.y) return;
  const float3 d = pos[s.y].xyz - pos[s.x].xyz;
  const float3 f = k * (length(d) - 0.5f) * normalize(d);
  force[s.x].xyz += f;
  force[s.y].xyz -= f;
}
