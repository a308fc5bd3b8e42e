//! about The driver assumes that two private pointers never alias, and reuses a value loaded before a store.
//! kernel settle
//! global 512
//! local 32
//! arg buffer int 2048 random 0 1000
//! arg buffer uchar 1024 random 0 4
//! miscompile *from -= amount; *to += amount; => int was = *to; *from -= amount; *to = was + amount;
//! expect miscompile
//! line 12 18 19
void transfer(int *from, int *to) {
  const int amount = *from / 100;
  *from -= amount; *to += amount;
}
__kernel void settle(__global int *accounts, __global const uchar2 *order) {
  int mine[4];
  const size_t i = get_global_id(0);
  vstore4(vload4(i, accounts), 0, mine);
  transfer(mine + order[i].x, mine + order[i].y);
  vstore4(vload4(0, mine), i, accounts);
}
