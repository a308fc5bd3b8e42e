//! about Barriers sit in a loop whose length depends on the data, but is the same for the whole group.
//! kernel spread_labels
//! global 32 32
//! local 8 8
//! arg buffer uchar 1024 random 0 4
//! arg buffer int 1024 fill 0
//! arg buffer int 16 fill 0
//! expect clean
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

__kernel void spread_labels(__global const uchar* mask, __global int* labels,
                            __global int* rounds) {
  __local int tile[8][8];
  __local int changes;
  const int x = get_local_id(0), y = get_local_id(1);
  const int i = get_global_id(1) * 32 + get_global_id(0);
  int mine = mask[i] ? i + 1 : 0, round = 0, moved;
  do {
    tile[y][x] = mine;
    if (x == 0 && y == 0) changes = 0;
    SYNC();
    const int around = max(max(tile[y][max(x - 1, 0)], tile[y][min(x + 1, 7)]),
                           max(tile[max(y - 1, 0)][x], tile[min(y + 1, 7)][x]));
    if (mine && around > mine) {
      mine = around;
      atomic_inc(&changes);
    }
    SYNC();
    moved = changes;
    SYNC();
  } while (++round < 64 && moved);
  labels[i] = mine;
  if (x == 0 && y == 0) rounds[get_group_id(1) * 4 + get_group_id(0)] = round;
}
