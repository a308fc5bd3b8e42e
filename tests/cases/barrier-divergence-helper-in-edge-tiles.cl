//! about A helper that holds a barrier is called only for pixels inside the image, which splits the edge groups.
//! kernel apply_palette
//! global 32 32
//! local 8 8
//! arg buffer uchar 1024 random 0 8
//! arg buffer uint 8 random 1 16777215
//! arg buffer uint 1024 fill 0
//! arg int 32 28
//! expect barrier-divergence
//! line 14 21 22
void load_palette(__local uint* cache, __global const uint* palette) {
  if (get_local_id(0) == 0 && get_local_id(1) == 0)
    for (int k = 0; k < 8; ++k) cache[k] = palette[k];
  barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void apply_palette(__global const uchar* index, __global const uint* palette,
                            __global uint* out, int2 size) {
  __local uint cache[8];
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (all(p < size)) {
    load_palette(cache, palette);
    out[p.y * size.x + p.x] = cache[index[p.y * size.x + p.x]];
  }
}
