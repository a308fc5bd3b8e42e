//! about Empty cells come out as NaN by several routes, each with whatever sign and payload the device likes.
//! kernel cell_statistics
//! global 1024
//! local 64
//! arg buffer float 1024 random -4 12
//! arg buffer int 1024 random 0 4
//! arg buffer float 4096 fill 0
//! expect clean
typedef struct {
  float mean;
  struct { float root, angle; } derived;
  float best;
} Cell;

__kernel void cell_statistics(__global const float* total, __global const int* count,
                              __global Cell* cells) {
  const int i = get_global_id(0);
  const float mean = (count[i] ? total[i] : 0.0f) / (float)count[i];
  cells[i].mean = mean;
  cells[i].derived.root = -sqrt(mean);
  cells[i].derived.angle = count[i] == 3 ? nan((uint)i) : acos(0.25f * mean);
  cells[i].best = fmax(mean, -1.0f);
}
