//! about A helper clears sizeof a pointer instead of sizeof the state it points to.
//! kernel digest
//! global 256
//! local 32
//! arg buffer uint 2048 random 0 4000000000
//! arg buffer uint 256 fill 0
//! expect uninitialized-read
//! line 12 14 16 17 18 20 21
typedef struct { uint lane[6]; } Sponge;
void reset(Sponge *s) {
  uchar *b = (uchar *)s;
  for (size_t n = 0; n < sizeof(s); n++) *b++ = 0;
}
void absorb(Sponge *s, uint w, int at) { s->lane[at % 6] ^= w; }
__kernel void digest(__global const uint *msg, __global uint *out) {
  Sponge s;
  reset(&s);
  for (int i = 0; i < 8; i++) absorb(&s, msg[get_global_id(0) * 8 + i], i);
  uint h = 0;
  for (int i = 0; i < 6; i++) h = h * 31u + s.lane[i];
  out[get_global_id(0)] = h;
}
