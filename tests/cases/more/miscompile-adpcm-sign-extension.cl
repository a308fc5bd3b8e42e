//! about The driver shifts a negative difference as if it truncated toward zero.
//! kernel adpcm
//! global 256
//! local 32
//! arg buffer char 4096 random -8 8
//! arg buffer short 4096 fill 0
//! miscompile (code * s->step) >> 3 => (code * s->step) / 8
//! expect miscompile
//! line 12 13 15 21
typedef struct { int value, step; } State;
short decode(State *s, int code) {
  int delta = (code * s->step) >> 3;
  s->value = clamp(s->value + delta, -32768, 32767);
  s->step = clamp(s->step + (int)abs(code) * 3 - 10, 7, 2000);
  return (short)s->value;
}
__kernel void adpcm(__global const char *codes, __global short *pcm) {
  State s = { 0, 64 };
  codes += get_global_id(0) * 16;
  pcm += get_global_id(0) * 16;
  for (int n = 16; n--;) *pcm++ = decode(&s, *codes++);
}
