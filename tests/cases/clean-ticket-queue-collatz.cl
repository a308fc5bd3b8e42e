//! about Persistent work-items pull jobs from an atomic ticket counter and record how many each did.
//! kernel drain_jobs
//! global 128
//! local 32
//! arg buffer uint 1 fill 0
//! arg buffer uint 300 random 1 5000
//! arg buffer ushort 300 fill 0
//! arg buffer uint 128 fill 0
//! arg uint 300
//! expect clean
__kernel void drain_jobs(volatile __global uint* ticket, __global const uint* start,
                         __global ushort* steps, __global uint* jobs_done, uint jobs) {
  uint mine = 0;
  for (uint job; (job = atomic_inc(ticket)) < jobs; ++mine) {
    ulong n = start[job];
    ushort s = 0;
    for (; n != 1; ++s) n = n & 1 ? 3 * n + 1 : n >> 1;
    steps[job] = s;
  }
  jobs_done[get_global_id(0)] = mine;
}
