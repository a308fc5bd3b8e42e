//! about Bytes are sorted by a helper that holds the barrier.
//! kernel bitonic_bytes
//! global 256
//! local 64
//! arg buffer uchar 256 random 0 255
//! expect clean
void pass(__local uchar* t, int l, int k, int j) {
  int p = l ^ j;
  if (p > l && (t[l] > t[p]) == ((l & k) == 0)) { uchar v = t[l]; t[l] = t[p]; t[p] = v; }
  barrier(CLK_LOCAL_MEM_FENCE);
}
__kernel void bitonic_bytes(__global uchar* data) {
  __local uchar t[64];
  const int g = get_global_id(0);
  const int l = get_local_id(0);
  t[l] = data[g];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 2; k <= 64; k *= 2)
    for (int j = k / 2; j; j /= 2) pass(t, l, k, j);
  data[g] = t[l];
}
