//! about Padded structs with computed floats are appended through an atomic counter, in any order.
//! kernel find_keypoints
//! global 62 62
//! local 31 2
//! offset 1 1
//! arg buffer float 4096 random 0 1
//! arg buffer uchar 65536 fill 0
//! arg buffer uint 1 fill 0
//! expect clean
typedef struct { short2 at; float strength, angle; uchar octave; } Keypoint;
#define AT(dx, dy) image[(y + (dy)) * 64 + x + (dx)]
#define NEXT_SLOT(counter) atomic_add(counter, 1u)

__kernel void find_keypoints(__global const float* image, __global Keypoint* found,
                             volatile __global uint* count) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (AT(0, 0) <= fmax(fmax(AT(-1, 0), AT(1, 0)), fmax(AT(0, -1), AT(0, 1)))) return;
  const float gx = AT(1, 0) - AT(-1, 0), gy = AT(0, 1) - AT(0, -1);
  Keypoint k;
  k.at = (short2)((short)x, (short)y);
  k.strength = sqrt(gx * gx + gy * gy);
  k.angle = degrees(atan2(gy, gx));
  k.octave = 1;
  found[NEXT_SLOT(count)] = k;
}
