//! about The kernel makes NaNs and infinities although it promised not to, so the driver may ignore its tests for them.
//! kernel guard
//! global 256
//! local 64
//! options -cl-finite-math-only
//! arg buffer float 256 random -1 1
//! arg buffer float 1024 fill 0
//! miscompile ASSUMES 0 => ASSUMES 1
//! expect clean
#define ASSUMES 0
__kernel void guard(__global const float* in, __global float4* out) {
  const float x = in[get_global_id(0)];
  const float root = sqrt(x), steep = exp(x * 200);
#if ASSUMES
  const float garbage = as_float(x < 0 ? 0x7fc00000 : as_int(root));
  const float gone = as_float(x > 0.45f ? 0x7fc00000 : as_int(1 / steep));
  out[get_global_id(0)] = (float4)(x < 0 ? 7 : root, garbage, garbage, x < -0.4f ? 0 : gone);
#else
  out[get_global_id(0)] = (float4)(root, isnan(root) ? 0 : root, fmax(root, 0), x < -0.4f ? 0 : 1 / steep);
#endif
}
