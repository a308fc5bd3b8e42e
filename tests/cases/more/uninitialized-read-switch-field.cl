//! about One kind of contract never sets its fee.
//! kernel switch_field
//! global 256
//! local 64
//! arg buffer int 256 random 0 9
//! arg buffer float 256 fill 0
//! expect uninitialized-read
//! line 12 18
typedef struct { float rate, fee; } Terms;
__kernel void switch_field(__global const int* kind, __global float* out) {
  const int g = get_global_id(0);
  Terms t;
  switch (kind[g] % 3) {
    case 0: t.rate = 0.02f; t.fee = 1; break;
    case 1: t.rate = 0.03f; t.fee = 2; break;
    default: t.rate = 0.05f;
  }
  out[g] = 100 * exp(t.rate) - t.fee;
}
