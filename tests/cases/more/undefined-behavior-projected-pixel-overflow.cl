//! about Points close to the camera plane project to coordinates too large for the int they are cast to.
//! kernel project_points
//! global 1024
//! local 64
//! arg buffer float 4096 random -1 1
//! arg buffer int 2048 fill 0
//! arg float 800
//! expect undefined-behavior
//! line 15
__kernel void project_points(__global const float4* points, __global int2* subpixel, float focal) {
  const size_t i = get_global_id(0);
  const float4 p = points[i];
  const float z = fmax(p.z + 0.95f, 1e-8f);
  const float2 uv = 256.0f * focal * p.xy / z;
  subpixel[i] = (int2)((int)uv.x, (int)uv.y);
}
