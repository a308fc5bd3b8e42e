//! about The first row of an edit-distance table is set up one entry short.
//! kernel edit_distance
//! global 256
//! arg buffer uchar 3072 random 65 69
//! arg buffer uchar 12 random 65 69
//! arg buffer int 256 fill 0
//! expect uninitialized-read
//! line 12 13 17 18 22
#define LEN 12
__kernel void edit_distance(__global const uchar* reads, __constant uchar* motif, __global int* dist) {
  __global const uchar* r = reads + get_global_id(0) * LEN;
  short row[LEN + 1];
  for (int j = 0; j < LEN; ++j) row[j] = j;
  for (int i = 1; i <= LEN; ++i) {
    int diagonal = row[0]++;
    for (int j = 1; j <= LEN; ++j) {
      const int above = row[j];
      row[j] = min(min(above, (int)row[j - 1]) + 1, diagonal + (r[i - 1] != motif[j - 1]));
      diagonal = above;
    }
  }
  dist[get_global_id(0)] = row[LEN];
}
