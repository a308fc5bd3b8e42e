//! about Clipping can add a fifth corner to a struct with room for four, which lands on the next member.
//! kernel clip_quads
//! global 256
//! local 64
//! arg buffer int 1024 random -100 100
//! arg buffer int 256 fill 0
//! expect out-of-bounds
//! line 10 15 16 22
typedef struct { int y[4]; int tag; int spare[3]; } Poly;
#define EMIT(p, n, v) ((p)->y[(n)++] = (v))
int clip(Poly *out, __global const int *in) {
  int n = 0;
  for (int i = 0; i < 4; i++) {
    const int a = in[i], b = in[(i + 1) & 3];
    if (a >= 0) EMIT(out, n, a);
    if ((a < 0) != (b < 0)) EMIT(out, n, 0);
  }
  return n;
}
__kernel void clip_quads(__global const int *quads, __global int *summary) {
  Poly p = { { 0 }, 77 };
  const int n = clip(&p, quads + 4 * get_global_id(0));
  summary[get_global_id(0)] = p.tag * 1000 + n * 100 + p.y[0];
}
