//! about Newton's method for a quintic gives a root number and a step count that are unstable on basin borders.
//! kernel basins
//! global 64 64
//! local 8 8
//! options -cl-unsafe-math-optimizations
//! arg buffer uchar 8192 fill 0
//! expect clean
typedef float2 cplx;
#define CMUL(a, b) ((cplx)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x))
__kernel void basins(__global uchar2* image) {
  const int x = get_global_id(0), y = get_global_id(1);
  cplx z = (cplx)(x - 31.5f, y - 31.5f) * 0.047f;
  int n = 0, root = 255;
  for (; n < 80 && dot(z, z) > 0.003f && dot(z, z) < 1e6f; ++n) {
    const cplx z2 = CMUL(z, z), z4 = CMUL(z2, z2);
    const cplx next = 0.8f * z + (cplx)(z4.x, -z4.y) / (5.0f * dot(z4, z4));
    if (fast_length(next - z) < 2e-6f) {
      root = ((int)rint(atan2(z.y, z.x) * 0.7957747f) + 5) % 5;
      break;
    }
    z = next;
  }
  image[y * 64 + x] = (uchar2)((uchar)root, (uchar)n);
}
