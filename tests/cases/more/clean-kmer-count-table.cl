//! about DNA k-mers are counted in an open-addressed table with quadratic probing and separate key and count arrays.
//! kernel count_kmers
//! global 2048
//! arg buffer uchar 2056 random 0 4
//! arg buffer uint 2048 fill 4294967295
//! arg buffer uint 2048 fill 0
//! arg buffer uint 2048 fill 4294967295
//! expect clean
#define K 5
#define MASK 2047u
#define EMPTY 0xffffffffu
__kernel void count_kmers(__global const uchar* bases, volatile __global uint* keys,
                          volatile __global uint* counts, volatile __global uint* first_seen) {
  const uint at = get_global_id(0);
  uint kmer = 0;
  for (int j = 0; j < K; ++j) kmer = kmer << 2 | bases[at + j];
  uint h = kmer * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u >> 20;
  for (uint step = 0; step <= MASK; ++step) {
    h = (h + step) & MASK;
    const uint was = atomic_cmpxchg(keys + h, EMPTY, kmer);
    if (was == EMPTY || was == kmer) {
      atomic_inc(counts + h);
      atomic_min(first_seen + h, at);
      break;
    }
  }
}
