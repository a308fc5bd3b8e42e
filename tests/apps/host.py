"""What the Python applications share. Tests make a driver go wrong at each `(1 + 0)`."""

import ctypes
import os
import warnings

os.environ["PYOPENCL_NO_CACHE"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"
warnings.simplefilter("ignore")

import numpy as np  # noqa: E402
import pyopencl as cl  # noqa: E402

FLAGS = cl.mem_flags
N = 256
BUMP = "__kernel void bump(__global int* data) { data[get_global_id(0)] += (1 + 0); }"
ADD = """__kernel void add(__global const int* a, __global int* out) {
  out[get_global_id(0)] = a[get_global_id(0)] * 2 + (1 + 0);
}"""

loader = ctypes.CDLL("libOpenCL.so.1")
device = cl.get_platforms()[0].get_devices()[0]
context = cl.Context([device])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)


def build(source, options="", within=context):
    program = cl._cl._Program(within, source)
    program.build(options.encode())
    return program


def kernel_of(source, name, options="", within=context):
    return cl.Kernel(build(source, options, within), name)


def numbers(count=N, flags=0, within=context):
    host = np.arange(count, dtype=np.int32)
    return cl.Buffer(within, FLAGS.READ_WRITE | FLAGS.COPY_HOST_PTR | flags, hostbuf=host)


def launch(kernel, *arguments, size=(N,), local=None, on=queue, **rest):
    for index, argument in enumerate(arguments):
        kernel.set_arg(index, argument)
    return cl.enqueue_nd_range_kernel(on, kernel, size, local, **rest)


def show(buffer, on=queue, **rest):
    host = np.empty(buffer.size // 4, dtype=np.int32)
    cl.enqueue_copy(on, host, buffer, **rest)
    print(int(host.astype(np.int64).sum()), host[:4])


def bump_once(kernel, **rest):
    data = numbers()
    launch(kernel, data, **rest)
    show(data)
