//! about Lanes that divide by zero or overflow a conversion are thrown away.
//! kernel scale_cells
//! global 64
//! local 16
//! arg buffer int 256 random 0 3
//! arg buffer float 256 random 0 100
//! arg buffer int 256 fill 0
//! expect clean
kernel void scale_cells(global const int4* count, global const float4* at, global int4* out) {
  const int i = get_global_id(0);
  float4 position = at[i];
  position.w = 1e20f * (i + 1);
  const int4 cell = (int4)(convert_int4(position).xyz, 0);
  out[i] = cell + select((int4)(1000) / count[i], (int4)(0), count[i] == 0);
}
