//! about A parser leaves by goto; its value is read only when set.
//! kernel goto_token
//! global 256
//! local 64
//! arg buffer uchar 2048 random 45 57
//! arg buffer int 256 fill 0
//! expect clean
__kernel void goto_token(__global const uchar* text, __global int* out) {
  const int g = get_global_id(0);
  int value, i = 0;
  bool any = false;
next:
  if (i == 8 || text[8 * g + i] < '0') goto done;
  value = (any ? value * 10 : 0) + text[8 * g + i] - '0';
  any = true;
  ++i;
  goto next;
done:
  out[g] = any ? value : -1;
}
