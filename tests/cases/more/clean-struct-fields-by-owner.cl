//! about Different work-items write different fields of the same local struct, which is then copied whole with one field unused.
//! kernel crates
//! global 384
//! local 96
//! arg buffer int 384 random 1 500
//! arg buffer int 128 fill 0
//! expect clean
typedef struct { char grade; int width; short height; long spare; } Crate;
int volume(Crate c) { return c.grade * c.width * c.height; }
__kernel void crates(__global const int *fields, __global int *out) {
  __local Crate shelf[32];
  const int t = get_local_id(0), v = fields[get_global_id(0)];
  __local Crate *c = shelf + t / 3;
  switch (t % 3) {
    case 0: c->grade = v & 7; break;
    case 1: c->width = v; break;
    case 2: c->height = (short)v; break;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < 32) {
    Crate mine = shelf[31 - t];
    out[get_group_id(0) * 32 + t] = volume(mine);
  }
}
