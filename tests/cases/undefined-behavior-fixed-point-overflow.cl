//! about Samples a little over full scale are cast to 32-bit fixed point with no saturation.
//! kernel to_pcm32
//! global 2048
//! local 128
//! arg buffer float 2048 random -1 1
//! arg buffer int 2048 fill 0
//! arg float 1.03
//! expect undefined-behavior
//! line 11 15
typedef int pcm;
#define TO_FIXED(v) ((pcm)((v) * 2147483648.0f))

__kernel void to_pcm32(__global const float* in, __global pcm* out, float gain) {
  const int i = get_global_id(0);
  out[i] = TO_FIXED(in[i] * gain);
}
