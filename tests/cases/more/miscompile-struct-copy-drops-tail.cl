//! about The driver's whole-struct copy leaves the last array element of the destination as it was.
//! kernel tournament
//! global 256
//! local 64
//! arg buffer int 5120 random 0 100
//! arg buffer int 1280 fill 0
//! miscompile best = cand; => { int kept = best.gene[3]; best = cand; best.gene[3] = kept; }
//! expect miscompile
//! line 13 15 16 17 19
typedef struct { int fitness; int gene[4]; } Genome;
__kernel void tournament(__global const Genome *pool, __global Genome *winner) {
  const int i = get_global_id(0);
  Genome best = pool[4 * i];
  for (int k = 1; k < 4; k++) {
    Genome cand = pool[4 * i + k];
    if (cand.fitness > best.fitness + 60)
      best = cand;
  }
  winner[i] = best;
}
