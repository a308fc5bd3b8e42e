//! about A build option selects a called kernel, declared ahead of its body, that keeps a scalar in local memory.
//! kernel run_stage
//! global 512
//! local 64
//! options -DSTAGE=rebase
//! arg buffer int 512 random 0 1000
//! expect local-in-called-kernel
//! line 14 18
kernel void rebase(global int *v);
kernel void negate(global int *v) { v[get_global_id(0)] *= -1; }

kernel void run_stage(global int *v) {
  negate(v);
  STAGE(v);
}

kernel void rebase(global int *v) {
  local int origin;
  if (get_local_id(0) == 0) origin = v[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  v[get_global_id(0)] -= origin;
}
