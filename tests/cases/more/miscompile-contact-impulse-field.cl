//! about The driver makes one float field of some atomically appended contact records a fifth of a percent too large.
//! kernel ground_contacts
//! global 2048
//! local 64
//! arg buffer float 8192 random -1 1
//! arg buffer int 1 fill 0
//! arg buffer int 10240 fill 0
//! miscompile -1.6f * b.w => (i % 64 == 9 ? -1.6032f : -1.6f) * b.w
//! expect miscompile
//! line 18
typedef struct { int body; struct { float x, y; } at; float depth, impulse; } Contact;
__kernel void ground_contacts(__global const float4* bodies, volatile __global int* count, __global Contact* out) {
  const int i = get_global_id(0);
  const float4 b = bodies[i];
  const float ground = 0.2f * sin(3.0f * b.x) * cos(2.0f * b.y);
  if (b.z >= ground || b.w >= 0.0f) return;
  Contact c = {i, {b.x, b.y}, ground - b.z, 0.0f};
  c.impulse = -1.6f * b.w;
  out[atomic_inc(count)] = c;
}
