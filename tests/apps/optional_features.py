"""An OpenCL application that uses what few drivers have: optional_features.py NAME [ARGUMENT]."""

import ctypes
import sys
from pathlib import Path

from host import (
    BUMP,
    N,
    build,
    bump_once,
    cl,
    context,
    kernel_of,
    launch,
    loader,
    numbers,
    queue,
    show,
)

UNREPLAYABLE = {
    "assembly": BUMP.replace("{", '{ __asm__ volatile("nop");'),
    "pointers": """typedef struct Node { __global struct Node* next; int value; } Node;
        __kernel void bump(__global Node* nodes) { nodes[0].value = 1; }""",
    "variables": "__kernel void bump(__global int* d) { static int calls; d[0] = ++calls; }",
    "enqueue": """__kernel void bump(__global int* d) {
          if (d[0]) enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ d[0] = 1; });
        }""",
}


def unreplayable(kind, version):
    bump_once(kernel_of(UNREPLAYABLE[kind], "bump", f"-cl-std=CL{version}"), size=(1,))


def pipe():
    source = "__kernel void send(write_only pipe int out) { int one = 1; write_pipe(out, &one); }"
    channel = cl.Pipe(context, cl.mem_flags.READ_WRITE, 4, N, ())
    launch(kernel_of(source, "send", "-cl-std=CL2.0"), channel).wait()


def variables(queues="1"):
    source = """int calls = 40; __global uint history[4];
    __kernel void count(__global int* d) { history[calls % 4] = calls; d[0] = calls += 1; }
    __kernel void recall(__global int* d) {
      d[get_global_id(0)] = history[get_global_id(0)] + (1 + 0);
    }"""
    program = build(source, "-cl-std=CL2.0")
    data, count = numbers(N), cl.Kernel(program, "count")
    for _ in range(3):
        launch(count, data, size=(1,)).wait()
    other = {"on": cl.CommandQueue(context)} if queues == "2" else {}
    launch(cl.Kernel(program, "recall"), data, size=(4,), **other).wait()
    show(data)


def spirv(path, constant=None):
    program = cl._cl._create_program_with_il(context, Path(path).read_bytes())
    if constant:
        value = ctypes.byref(ctypes.c_int(int(constant)))
        handle = ctypes.c_void_p(program.int_ptr)
        loader.clSetProgramSpecializationConstant(handle, 7, ctypes.c_size_t(4), value)
    program.build(b"")
    bump_once(cl.Kernel(program, "bump"))


def spirv_with_pointer(path):
    """The kernel gets a struct that holds the address of N integers."""
    program = cl._cl._create_program_with_il(context, Path(path).read_bytes())
    program.build(b"")
    data, header = cl.fsvm_empty(context, N, "int32"), cl.fsvm_empty(context, 2, "uint64")
    data[:], header[:] = 0, (3, data.ctypes.data)
    cl.Kernel(program, "bump")(queue, (N,), None, cl.SVM(header)).wait()


def linked_spirv(*paths):
    parts = [cl._cl._create_program_with_il(context, Path(path).read_bytes()) for path in paths]
    for part in parts:
        part.compile(b"")
    bump_once(cl.Kernel(cl._cl._Program.link(context, parts, b""), "bump"))


def unknown_extension(how):
    fetch = loader.clGetExtensionFunctionAddressForPlatform
    fetch.restype, word = ctypes.c_void_p, ctypes.c_void_p
    address = fetch(word(context.devices[0].platform.int_ptr), b"clEnqueueReadGlobalVariableINTEL")
    if how == "calls":
        program, value = build("int answer = 42;", "-cl-std=CL2.0"), ctypes.c_int()
        read = ctypes.CFUNCTYPE(ctypes.c_int, *[word] * 10)(address)
        own = (queue.int_ptr, program.int_ptr, b"answer", 1, 4, 0, ctypes.byref(value))
        print(read(*own, 0, None, None), value.value)
    bump_once(kernel_of(BUMP, "bump"))


def large_groups():
    data = numbers(8192)
    kernel = kernel_of(BUMP.replace("(1", "get_local_id(0) + (1"), "bump")
    launch(kernel, data, size=(8192,), local=(8192,))
    show(data)


def sub_groups():
    source = """__kernel void bump(__global int* d) {
      const int i = get_global_id(0);
      d[i] = sub_group_reduce_add(1) / get_sub_group_size() + i + (1 + 0);
    }"""
    bump_once(kernel_of(source, "bump", "-cl-std=CL2.0"), local=(64,))


def group_sums():
    source = BUMP.replace("(1", "work_group_reduce_add((int)get_local_id(0)) + (1")
    bump_once(kernel_of(source, "bump", "-cl-std=CL2.0"), local=(64,))


def half_sums():
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    __kernel void bump(__global half2* d) {
      const half x = (half)(get_global_id(0) * 0.0137f);
      half sum = 0;
      for (int i = 0; i < 40; ++i) sum = sum * 0.93h + (sin(x + i) * x);
      d[get_global_id(0)] = (half2)(sum, sum * 0.01h + (1 + 0));
    }"""
    bump_once(kernel_of(source, "bump"))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
