//! about The driver narrows a field to a signed byte on its way into an array of structs in local memory.
//! kernel neighbour_gaps
//! global 512
//! local 64
//! arg buffer int 512 random 0 131
//! arg buffer float 512 random 0 1
//! arg buffer float 512 fill 0
//! miscompile .tag.level = level[i] => .tag.level = (char)level[i]
//! expect miscompile
//! line 19 21
typedef struct { short level, owner; } Tag;
typedef struct { float weight; Tag tag; } Node;

__kernel void neighbour_gaps(__global const int* level, __global const float* weight,
                             __global float* gap) {
  __local Node ring[64];
  const int i = get_global_id(0), t = get_local_id(0);
  ring[t].weight = weight[i];
  ring[t].tag.level = level[i];
  ring[t].tag.owner = t;
  barrier(CLK_LOCAL_MEM_FENCE);
  __local const Node* next = &ring[(t + 1) & 63];
  gap[i] = next->weight * (next->tag.level - level[i]) + next->tag.owner;
}
