//! about A swap temporary is declared __local, so the whole group shares it.
//! kernel sort_pairs
//! global 512
//! local 64
//! arg buffer int 1024 random 0 10000
//! expect data-race
//! line 10 12 17
void order(__global int *a, __global int *b, __local int *tmp) {
  if (*a > *b) {
    *tmp = *a;
    *a = *b;
    *b = *tmp;
  }
}
__kernel void sort_pairs(__global int *v) {
  __local int tmp;
  order(v + 2 * get_global_id(0), v + 2 * get_global_id(0) + 1, &tmp);
}
