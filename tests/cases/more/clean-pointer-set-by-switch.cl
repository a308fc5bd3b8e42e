//! about A pointer is left unset for one opcode and is followed only for the others.
//! kernel step_machines
//! global 768
//! local 64
//! arg buffer uchar 768 random 0 4
//! arg buffer int 768 random -99 99
//! arg buffer int 768 fill 0
//! expect clean
typedef struct { int acc, index[2]; } Regs;
__kernel void step_machines(__global const uchar *op, __global const int *imm, __global int *out) {
  const int g = get_global_id(0);
  Regs r = { g, { 1, 2 } };
  int *target;
  bool stores = true;
  switch (op[g]) {
    case 0: target = &r.acc; break;
    case 1: r.acc = -r.acc; /* fall through */
    case 2: target = r.index + (imm[g] & 1); break;
    default: stores = false;
  }
  if (!stores) goto retire;
  *target += imm[g];
retire:
  out[g] = r.acc * 3 + r.index[0] - r.index[1];
}
