//! about A pointer walks a constant table of month lengths past its end on day 365.
//! kernel days_left
//! global 732
//! arg buffer int 1464 fill 0
//! expect out-of-bounds
//! line 11 12 15
__constant int month_days[12] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
int2 split(int day) {
  __constant int *m = month_days;
  int month = 0;
  while (month < 13 && day >= *m) { day -= *m++; ++month; }
  return (int2)(month + 1, *m - day);
}
__kernel void days_left(__global int2 *out) {
  out[get_global_id(0)] = split(get_global_id(0) % 366);
}
