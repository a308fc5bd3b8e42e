//! about A private stack is never cleared, and only pushed entries are popped.
//! kernel count_reachable
//! global 512
//! local 32
//! arg buffer int 255 random 0 1000
//! arg buffer int 512 random 0 1000
//! arg buffer int 512 fill 0
//! expect clean
typedef struct { ushort node; uchar depth; } Entry;
typedef struct { Entry e[12]; Entry *top; } Stack;
static void push(Stack *s, int node, int depth) {
  Entry n;
  n.node = node; n.depth = depth;
  *s->top++ = n;
}
__kernel void count_reachable(__constant int *gate, __global const int *key, __global int *score) {
  Stack s;
  s.top = s.e;
  push(&s, 0, 0);
  int total = 0;
  while (s.top != s.e) {
    const Entry cur = *--s.top;
    total += cur.depth;
    if (cur.node >= 127 || gate[cur.node] > key[get_global_id(0)] + 300) continue;
    for (int c = 1; c <= 2; c++) push(&s, 2 * cur.node + c, cur.depth + 1);
  }
  score[get_global_id(0)] = total;
}
