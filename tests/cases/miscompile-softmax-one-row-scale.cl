//! about The driver scales one row of a softmax by a tenth of a percent.
//! kernel softmax_rows
//! global 1024
//! local 32
//! arg buffer float 4096 random -4 4
//! arg buffer float 4096 fill 0
//! miscompile 1.0f / total => (get_group_id(0) == 19 ? 1.001f : 1.0f) / total
//! expect miscompile
//! line 27
#define REDUCE(result, value, OP) \
  scratch[t] = value; \
  for (int s = 16; s; s >>= 1) { \
    barrier(CLK_LOCAL_MEM_FENCE); \
    if (t < s) scratch[t] = OP(scratch[t], scratch[t + s]); \
  } \
  barrier(CLK_LOCAL_MEM_FENCE); \
  const float result = scratch[0]; \
  barrier(CLK_LOCAL_MEM_FENCE)
#define PLUS(a, b) ((a) + (b))
__kernel void softmax_rows(__global const float4* logits, __global float4* prob) {
  __local float scratch[32];
  const int t = get_local_id(0);
  float4 x = logits[get_global_id(0)];
  REDUCE(peak, fmax(fmax(x.x, x.y), fmax(x.z, x.w)), fmax);
  x = exp(x - peak);
  REDUCE(total, x.x + x.y + x.z + x.w, PLUS);
  prob[get_global_id(0)] = x * (1.0f / total);
}
