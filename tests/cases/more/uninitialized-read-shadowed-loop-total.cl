//! about A for-loop declaration shadows the total, so the outer one is stored without ever being set.
//! kernel row_totals
//! global 256
//! options -DCOLS=16
//! arg buffer int 4096 random 0 50
//! arg buffer int 256 fill 0
//! expect uninitialized-read
//! line 11 16 18
__kernel void row_totals(__global const int *table, __global int *totals) {
  __global const int *row = table + get_global_id(0) * COLS;
  int total;
  if (row[0] < 40) {
    total = 0;
    for (int c = 0; c < COLS; c++) total += row[c];
  } else {
    for (int c = 0, total = 0; c < COLS; c++) total += row[c] >> 1;
  }
  totals[get_global_id(0)] = total;
}
