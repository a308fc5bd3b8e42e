//! about Two work-items each change one field of a record but both write the whole record back.
//! kernel drift
//! global 2 256
//! local 2 32
//! arg buffer int 1024 random 0 100
//! arg int 3
//! expect data-race
//! line 13 15
typedef struct { int pos[2]; int vel[2]; } Body;
Body advance(Body b, int axis, int dt) { b.pos[axis] += b.vel[axis] * dt; return b; }
__kernel void drift(__global Body *bodies, int dt) {
  const int axis = get_global_id(0), n = get_global_id(1);
  Body b = bodies[n];
  b = advance(b, axis, dt);
  bodies[n] = b;
}
