#!/bin/sh
# Twenty steps of a box of water in GROMACS, with the short-range forces on the OpenCL device.
set -e
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
printf '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spc.itp"\n[ system ]\nwater\n[ molecules ]\n' >topol.top
printf 'nsteps = 20\ndt = 0.001\nnstcalcenergy = 10\nnstenergy = 10\ncoulombtype = pme\n' >run.mdp
{
  gmx solvate -cs spc216.gro -box 2.5 -p topol.top -o water.gro
  gmx grompp -f run.mdp -c water.gro -o run.tpr -maxwarn 2
  GMX_OCL_FORCE_CPU=1 GMX_GPU_DISABLE_COMPATIBILITY_CHECK=1 gmx mdrun -deffnm run -nb gpu -pme cpu -ntmpi 1 -ntomp 1 -notunepme
} >&2
grep -A1 -m1 'LJ (SR)' run.log | awk 'NR == 2 { printf "%.3g\n", $1 }'
