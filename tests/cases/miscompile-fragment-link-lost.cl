//! about Fragments are pushed on lists of struct nodes, and a few lose their link to the rest.
//! kernel push_fragments
//! global 1536
//! local 96
//! arg buffer float 6144 random 0 1
//! arg buffer int 256 fill -1
//! arg buffer int 1 fill 0
//! arg buffer int 6144 fill 0
//! miscompile n->next = atomic_xchg(&head[px.y * 16 + px.x], id); => n->next = atomic_xchg(&head[px.y * 16 + px.x], id) | -(i % 256 == 200);
//! expect miscompile
//! line 25
typedef struct { uchar4 colour; float depth; } Sample;
typedef struct { Sample sample; int primitive, next; } Node;
__kernel void push_fragments(__global const float4* frag, volatile __global int* head,
                             volatile __global int* used, __global Node* pool) {
  const int i = get_global_id(0);
  const float4 f = frag[i];
  if (f.w < 0.1f) return;
  const int2 px = min(convert_int2(f.xy * 16.0f), 15);
  const int id = atomic_inc(used);
  __global Node* n = pool + id;
  n->sample.colour = convert_uchar4_sat(f * 256.0f);
  n->sample.depth = 1.0f / (0.1f + f.z);
  n->primitive = i;
  n->next = atomic_xchg(&head[px.y * 16 + px.x], id);
}
