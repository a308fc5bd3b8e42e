//! about Sums of 4096 signed products that end near zero, with mad allowed.
//! kernel correlate
//! options -cl-mad-enable -DWINDOW=4096
//! global 128
//! local 32
//! arg buffer float 4224 random -100 100
//! arg buffer float 4096 random -1 1
//! arg buffer float 128 fill 0
//! expect clean
__kernel void correlate(__global const float* echo, __global const float* chirp,
                        __global float* score) {
  const size_t lag = get_global_id(0);
  float4 lanes = 0.0f;
  for (int k = 0; k < WINDOW / 4; ++k) lanes = mad(vload4(k, echo + lag), vload4(k, chirp), lanes);
  score[lag] = dot(lanes, (float4)(1.0f));
}
