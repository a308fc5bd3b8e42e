//! about Jacobi rotations of nearly isotropic tensors give stable eigenvalues but ill-conditioned eigenvectors.
//! kernel principal_axes
//! global 512
//! local 64
//! arg buffer float 1536 random -1 1
//! arg buffer float 1536 fill 0
//! arg buffer float 4608 fill 0
//! expect clean
__kernel void principal_axes(__global const float* fibre, __global float* values, __global float* axes) {
  const size_t id = get_global_id(0);
  float a[3][3], v[3][3];
  __global const float* f = &fibre[3 * id];
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++) v[r][c] = r == c, a[r][c] = f[r] * f[c] + (r == c ? 0.7f : 0.0f);
  for (int turn = 0; turn < 12; turn++) {
    const int p = turn % 3, q = (p + 1) % 3;
    if (fabs(a[p][q]) < 1e-12f) continue;
    float c;
    const float s = sincos(0.5f * atan2(2.0f * a[p][q], a[p][p] - a[q][q]), &c);
#define TURN(x, y) do { const float t_ = c * (x) + s * (y); (y) = c * (y) - s * (x); (x) = t_; } while (0)
    for (int k = 0; k < 3; k++) TURN(a[k][p], a[k][q]);
    for (int k = 0; k < 3; k++) TURN(a[p][k], a[q][k]);
    for (int k = 0; k < 3; k++) TURN(v[k][p], v[k][q]);
  }
  vstore3((float3)(a[0][0], a[1][1], a[2][2]), id, values);
  for (int r = 0; r < 3; r++) vstore3(vload3(0, v[r]), 3 * id + r, axes);
}
