//! about The driver uses a slightly wrong decay for one lane of Adam's second moment.
//! kernel adam_step
//! global 512
//! arg buffer float 4096 random -1 1
//! arg buffer float 4096 random -0.1 0.1
//! arg buffer float 4096 random -0.1 0.1
//! arg buffer float 4096 random 0.001 0.01
//! arg float 0.9 0.999 0.001 0.00000001
//! miscompile (float8)(h.beta2) => (float8)((float4)(h.beta2), h.beta2, h.beta2 * 0.999f, h.beta2, h.beta2)
//! expect miscompile
//! line 17
typedef struct { float beta1, beta2, rate, eps; } Hyper;
__kernel void adam_step(__global float* w, __global const float* grad, __global float* m, __global float* v, Hyper h) {
  const size_t i = get_global_id(0);
  const float8 g = vload8(i, grad);
  const float8 m1 = mix(g, vload8(i, m), h.beta1);
  const float8 v1 = (float8)(h.beta2) * vload8(i, v) + (1.0f - h.beta2) * g * g;
  vstore8(m1, i, m);
  vstore8(v1, i, v);
  vstore8(vload8(i, w) - h.rate * m1 / (sqrt(v1) + h.eps), i, w);
}
