//! about Exponential weights underflow into denormals, where each device rounds in its own way.
//! kernel patch_weights
//! global 4096
//! local 64
//! arg buffer float 4096 random 85 105
//! arg buffer float 16384 fill 0
//! expect clean
kernel void patch_weights(global const float* distance, global float4* weight) {
  const float d = distance[get_global_id(0)];
  weight[get_global_id(0)] = (float4)(native_exp(-d), exp(-d), pow(0.37f, d), 1e-37f / (d * d));
}
