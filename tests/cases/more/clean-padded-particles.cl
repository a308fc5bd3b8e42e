//! about Padded structs are copied whole through local memory.
//! kernel padded_particles
//! global 256
//! local 64
//! arg buffer float 256 random -1 1
//! arg buffer float 256 fill 0
//! expect clean
typedef struct { char kind; float q; short cell; } P;
__kernel void padded_particles(__global const float* in, __global float* out) {
  __local P tile[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  P p;
  p.kind = in[g] > 0; p.q = in[g]; p.cell = l;
  tile[l] = p;
  barrier(CLK_LOCAL_MEM_FENCE);
  P o = tile[63 - l];
  out[g] = o.kind ? o.q * p.q : o.cell;
}
