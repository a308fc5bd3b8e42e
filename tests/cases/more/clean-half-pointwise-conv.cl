//! about A 1x1 convolution accumulates in half4 and widens its hard-swish result to float.
//! kernel conv1x1
//! global 128 4
//! arg buffer float 8192 random -1 1
//! arg buffer float 1024 random -1 1
//! arg buffer float 2048 fill 0
//! arg int 16
//! expect clean
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define FLT4 half4
#define LOAD(p, i) convert_half4(vload4(i, p))
__kernel void conv1x1(__global const float* src, __global const float* w, __global float4* dst, int slices) {
  const int px = get_global_id(0), o = get_global_id(1);
  FLT4 acc = (FLT4)((half)0);
  for (int s = 0; s < slices; s++) {
    const FLT4 in = LOAD(src, px * slices + s);
    const int k = (o * slices + s) * 4;
    acc += in.x * LOAD(w, k) + in.y * LOAD(w, k + 1);
    acc = mad(in.zzzz, LOAD(w, k + 2), acc);
    acc += in.w * LOAD(w, k + 3);
  }
  acc *= clamp(acc / (half)6 + (half)0.5f, (half)0, (half)1);
  dst[px * 4 + o] = convert_float4(acc);
}
