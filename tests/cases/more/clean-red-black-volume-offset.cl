//! about One colour of a 3D checkerboard is updated in place from the other colour, over an offset range with no local size.
//! kernel smooth_colour
//! global 7 14 10
//! offset 0 1 1
//! options -D NX=16 -D NY=16
//! arg buffer int 3072 random 0 4096
//! arg int 1
//! expect clean
#define AT(x, y, z) u[((z) * NY + (y)) * NX + (x)]
__kernel void smooth_colour(__global int *u, int colour) {
  const int y = get_global_id(1), z = get_global_id(2);
  const int x = 1 + 2 * (int)get_global_id(0) + ((y + z + colour) & 1);
  int s = AT(x - 1, y, z) + AT(x + 1, y, z);
  s += AT(x, y - 1, z) + AT(x, y + 1, z);
  s += AT(x, y, z - 1) + AT(x, y, z + 1);
  AT(x, y, z) = (s + 2 * AT(x, y, z) + 4) >> 3;
}
