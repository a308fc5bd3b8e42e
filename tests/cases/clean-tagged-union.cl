//! about Each record fills one member of a union, floats or bytes, and leaves the rest of it unset.
//! kernel classify_events
//! global 1024
//! local 64
//! arg buffer float 2048 random -3 3
//! arg buffer uchar 16384 fill 90
//! expect clean
typedef enum { TRACK, NOISE } Kind;
typedef struct {
  Kind kind;
  union {
    struct { float energy, angle, width; } track;
    uchar channel[2];
  } as;
} Event;

__kernel void classify_events(__global const float2* hits, __global Event* events) {
  const int i = get_global_id(0);
  const float2 h = hits[i];
  Event e;
  if (h.x > -1.0f) {
    e.kind = TRACK;
    e.as.track.energy = hypot(h.x, h.y);
    e.as.track.angle = atan2(h.y, h.x);
    e.as.track.width = tanh(h.x) * h.y + 0.1f;
  } else {
    e.kind = NOISE;
    e.as.channel[0] = i & 255;
    e.as.channel[1] = i >> 8;
  }
  events[i] = e;
}
