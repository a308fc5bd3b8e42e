//! about Different work-items write neighbouring small fields of a record.
//! kernel record_fields
//! global 256
//! local 64
//! arg buffer int 256 random 0 99
//! arg buffer uchar 512 fill 0
//! expect clean
typedef struct { uchar tag; char delta; short depth; int parent; } Node;
__kernel void record_fields(__global const int* in, __global Node* nodes) {
  const int g = get_global_id(0);
  __global Node* n = nodes + g % 64;
  int role = g / 64;
  if (role == 0) n->tag = in[g];
  else if (role == 1) n->delta = in[g] - 50;
  else if (role == 2) n->depth = in[g] * 3;
  else n->parent = in[g];
}
