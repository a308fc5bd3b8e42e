//! about A fault of the last real lane, in a buffer that the compaction beside it cannot reach.
//! kernel k
//! global 1024
//! local 64
//! arg buffer int 1024 fill -1
//! arg buffer int 1 fill 0
//! arg buffer int 1024 fill 0
//! miscompile out[i] = 3 * i; => \n#undef get_local_id\nout[i] = 3 * i + (get_local_id(0) == 63);
//! expect miscompile
//! line 14
__kernel void k(__global int* kept, __global int* n, __global int* out) {
  const int i = get_global_id(0);
  if (i % 3 != 0) kept[atomic_inc(n)] = i;
  out[i] = 3 * i;
}
