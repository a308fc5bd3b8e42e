//! about The driver drops one fall-through in the tail of a hash, which affects only keys with three bytes left over.
//! kernel hash_keys
//! global 512
//! local 64
//! arg buffer uchar 8192 random 0 256
//! arg buffer int 512 random 1 17
//! arg buffer uint 512 fill 0
//! miscompile k ^= p[2] << 16; => k ^= p[2] << 16; break;
//! expect miscompile
//! line 17 18 19 20 22
__kernel void hash_keys(__global const uchar *keys, __global const int *length, __global uint *hash) {
  const int id = get_global_id(0);
  __global const uchar *p = keys + 16 * id;
  uint h = 0x9747b28cu, k = 0;
  int left = length[id];
  for (; left >= 4; left -= 4, p += 4) h = rotate(h ^ as_uint(vload4(0, p)), 13u) * 5u + 0xe6546b64u;
  switch (left) {
    case 3: k ^= p[2] << 16;
    case 2: k ^= p[1] << 8;
    case 1: k ^= p[0];
  }
  hash[id] = (h ^ k) * 0x85ebca6bu;
}
