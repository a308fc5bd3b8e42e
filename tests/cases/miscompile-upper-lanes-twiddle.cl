//! about The driver's angle is 0.1% off from local id 32 up, in a complex rotation that cancels.
//! kernel apply_twiddles
//! global 1024
//! local 64
//! arg buffer float 2048 random -1 1
//! miscompile (float)lane => ((float)lane * (lane >= 32 ? 1.001f : 1.0f))
//! expect miscompile
//! line 14 16
typedef float2 cplx;
#define CMUL(a, b) ((cplx)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x))

__kernel void apply_twiddles(__global cplx* data) {
  const int lane = get_local_id(0);
  const float angle = -M_PI_F * (float)lane / 64.0f;
  const cplx w = (cplx)(cos(angle), sin(angle)), v = data[get_global_id(0)];
  data[get_global_id(0)] = CMUL(v, w);
}
