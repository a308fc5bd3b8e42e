//! about The driver makes the mass of a few particles 0.5% too large as they are binned by ticket.
//! kernel bin
//! global 4096
//! local 64
//! arg buffer float 16384 random 1 17
//! arg buffer int 256 fill 0
//! arg buffer float 49152 fill 0
//! miscompile p.z * 0.3f => p.z * (i % 701 == 5 ? 0.3015f : 0.3f)
//! expect miscompile
//! line 16
typedef struct { float x, y, mass; int id; } Member;
__kernel void bin(__global const float4* in, __global int* count, __global Member* cells) {
  const int i = get_global_id(0);
  const float4 p = in[i];
  const int cell = min((int)p.y - 1, 15) * 16 + min((int)p.x - 1, 15);
  const Member m = {p.x, p.y, p.z * 0.3f, i};
  const int k = atomic_inc(&count[cell]);
  if (k < 48) cells[cell * 48 + k] = m;
}
