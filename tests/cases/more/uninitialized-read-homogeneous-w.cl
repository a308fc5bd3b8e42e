//! about Only xyz of a point is set before a four-lane dot product.
//! kernel to_screen
//! global 512
//! local 64
//! arg buffer float 1536 random -5 5
//! arg buffer float 16 random -1 1
//! arg buffer float 1024 fill 0
//! expect uninitialized-read
//! line 11 14 15 16
float2 project(__constant float4 *rows, float4 p) {
  return (float2)(dot(rows[0], p), dot(rows[1], p));
}
__kernel void to_screen(__global const float *verts, __constant float4 *matrix, __global float2 *xy) {
  float4 p;
  p.xyz = vload3(get_global_id(0), verts);
  xy[get_global_id(0)] = project(matrix, p);
}
