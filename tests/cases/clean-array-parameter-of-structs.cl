//! about A parameter that is written as an array of two structs is given a longer one.
//! kernel path_length
//! global 64
//! local 16
//! arg buffer int 64 fill 0
//! expect clean
typedef struct { int x, y; } Point;
int steps(const Point path[2], int count) {
  int total = 0;
  for (int i = 1; i < count; ++i) total += abs(path[i].x - path[i - 1].x) + abs(path[i].y - path[i - 1].y);
  return total;
}
kernel void path_length(global int* out) {
  const int id = get_global_id(0);
  Point path[5];
  for (int i = 0; i < 5; ++i) path[i] = (Point){i * id % 7, i * i};
  out[id] = steps(path, 2 + id % 4);
}
