//! about Lidar points fill pillars of at most eight; the first arrival lists the pillar, and late points are lost.
//! kernel pillars
//! global 8192
//! local 256
//! arg buffer float 32768 random 0 32
//! arg buffer int 1024 fill 0
//! arg buffer float 32768 fill 0
//! arg buffer short 2048 fill -1
//! arg buffer int 1 fill 0
//! expect clean
__kernel void pillars(__global const float4* points, __global int* filled, __global float4* features,
                      __global short2* coordinates, __global int* active) {
  const float4 p = points[get_global_id(0)];
  const int x = min((int)p.x, 31), y = min((int)p.y, 31), cell = y * 32 + x;
  const int k = atomic_inc(&filled[cell]);
  if (k == 0) coordinates[atomic_inc(active)] = (short2)((short)x, (short)y);
  if (k < 8) features[cell * 8 + k] = (float4)(p.x - (x + 0.5f), p.y - (y + 0.5f), p.z * 0.1f - 1.3f, log1p(p.w));
}
