//! about Lennard-Jones and screened Coulomb forces on a nearly perfect crystal cancel, with a shell on the cutoff.
//! kernel forces
//! options -cl-mad-enable -cl-no-signed-zeros
//! global 216
//! local 72
//! arg buffer float 864 random -0.000002 0.000002
//! arg buffer float 864 fill 0
//! arg buffer int 216 fill 0
//! expect clean
float3 site(int i, __global const float4* jitter) { return 1.1f * (float3)((float)(i % 6), (float)(i / 6 % 6), (float)(i / 36)) + jitter[i].xyz; }
__kernel void forces(__global const float4* jitter, __global float4* out, __global int* within) {
  const int i = get_global_id(0);
  float4 sum = 0.0f;
  int n = 0;
  for (int j = 0; j < 216; ++j) {
    float3 d = site(i, jitter) - site(j, jitter);
    d -= 6.6f * rint(d / 6.6f);
    const float r2 = dot(d, d);
    if (j == i || r2 > 4.84f) continue;
    const float inv = rsqrt(r2), s6 = pown(inv, 6), screened = erfc(0.9f * r2 * inv) * inv;
    sum.xyz += d * inv * inv * (24.0f * s6 * (2.0f * s6 - 1.0f) + screened + 1.01554f * exp(-0.81f * r2));
    sum.w += 4.0f * s6 * (s6 - 1.0f) + screened;
    ++n;
  }
  out[i] = sum; within[i] = n;
}
