//! about Each token asks two experts for a seat; those who come after the capacity is reached are dropped.
//! kernel route
//! global 4096
//! local 128
//! arg buffer float 32768 random -2 2
//! arg buffer int 8 fill 0
//! arg buffer int 7680 fill -1
//! arg buffer float 16384 fill 0
//! arg int 960
//! expect clean
typedef struct { int expert, seat; } Seat;
typedef struct { Seat first, second; } Route;
__kernel void route(__global const float* logits, __global int* load, __global int* token_at, __global Route* routes, int capacity) {
  const int t = get_global_id(0);
  int a = 0, b = -1;
  for (int e = 1; e < 8; ++e) {
    const float v = logits[t * 8 + e];
    if (v > logits[t * 8 + a]) { b = a; a = e; }
    else if (b < 0 || v > logits[t * 8 + b]) b = e;
  }
  Route r = {{a, atomic_inc(&load[a])}, {b, atomic_inc(&load[b])}};
  if (r.first.seat < capacity) token_at[a * capacity + r.first.seat] = t; else r.first.seat = -1;
  if (r.second.seat < capacity) token_at[b * capacity + r.second.seat] = t; else r.second.seat = -1;
  routes[t] = r;
}
