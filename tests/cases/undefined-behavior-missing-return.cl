//! about A helper falls off its end without returning a value for one class of input.
//! kernel tolls
//! global 512
//! local 64
//! options -w
//! arg buffer int 512 random 0 130
//! arg buffer int 512 fill 0
//! expect undefined-behavior uninitialized-read
//! line 10 13 14 17
int band(int speed) {
  if (speed < 30) return 1;
  else if (speed < 70) return 2;
  else if (speed < 120) return 3;
}
__kernel void tolls(__global const int *speed, __global int *toll) {
  const int i = get_global_id(0);
  toll[i] = 25 * band(speed[i]) + 10;
}
