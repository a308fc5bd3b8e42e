//! about The driver uses a wrong adiabatic index for the densest cells, in double: 0.2% in the sound speed.
//! kernel gas_state
//! global 4096
//! local 64
//! arg buffer double 4096 random 0.5 4
//! arg buffer double 4096 random 1 3
//! arg buffer double 8192 fill 0
//! miscompile sqrt(1.4 * pressure / rho) => sqrt((rho > 3.99 ? 1.406 : 1.4) * pressure / rho)
//! expect miscompile
//! line 15
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void gas_state(__global const double* density, __global const double* entropy, __global double2* out) {
  const int i = get_global_id(0);
  const double rho = density[i], pressure = exp(0.4 * entropy[i]) * pow(rho, 1.4);
  const double speed = sqrt(1.4 * pressure / rho);
  out[i] = (double2)(pressure, speed);
}
