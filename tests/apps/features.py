"""An ordinary OpenCL application with one scenario for each feature: features.py NAME [ARGUMENT].

Every kernel adds `(1 + 0)` somewhere, which is where tests make a driver go wrong.
"""

import os
import sys
import tempfile
import threading
import warnings
from pathlib import Path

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


def includes():
    with tempfile.TemporaryDirectory() as folder:
        headers = Path(folder, "inc/sub")
        headers.mkdir(parents=True)
        outer = headers / "outer.h"
        outer.write_text('#pragma once\n#include "inner.h" /* a comment\n that goes on */\n')
        (headers / "inner.h").write_text("static int triple(int x) { return 3 * x; }\n")
        os.chdir(folder)
        source = """#include "sub/outer.h"
        #include <sub/outer.h>
        /*
        #include "sub/inner.h"
        */
        __kernel void bump(__global int* d) { d[get_global_id(0)] = triple(SEVEN) + (1 + 0); }"""
        kernel = kernel_of(source, "bump", f"-I {folder}/inc -D SEVEN=7")
        (headers / "inner.h").write_text("#error changed after the build\n")
        os.chdir("/")
    bump_once(kernel)


def compile_and_link():
    header = cl.Program(context, "int twice(int x);")
    library = cl.Program(context, "int twice(int x) { return FACTOR * x; }")
    main = cl.Program(
        context,
        """#include "twice.h"
        __kernel void bump(__global int* d) { d[get_global_id(0)] = twice(FACTOR) + (1 + 0); }""",
    )
    library.compile(["-DFACTOR=2"])
    main.compile(["-DFACTOR=5"], headers=[("twice.h", header)])
    bump_once(cl.link_program(context, [library, main]).bump)


def rebuild():
    source = "__kernel void bump(__global int* d) { d[get_global_id(0)] = VALUE + (1 + 0); }"
    program = cl._cl._Program(context, source)
    for value in (3, 4):
        program.build(f"-DVALUE={value}".encode())
        bump_once(cl.Kernel(program, "bump"))
        queue.finish()


def all_kernels():
    kernels = {kernel.function_name: kernel for kernel in build(BUMP + ADD).all_kernels()}
    bump_once(kernels["bump"])


def clone():
    data = numbers()
    original = kernel_of(BUMP, "bump")
    original.set_arg(0, data)
    copy = original.clone()
    original.set_arg(0, numbers())
    cl.enqueue_nd_range_kernel(queue, copy, (N,), None)
    show(data)


def language_version():
    bump_once(kernel_of(BUMP.replace("(1", "__OPENCL_C_VERSION__ + (1"), "bump"))


def extension_test():
    source = f"#ifdef cl_khr_fp64\n#define BITS 64\n#else\n#define BITS 32\n#endif\n{BUMP}"
    pragma = "#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n"
    bump_once(kernel_of(pragma + source.replace("(1", "BITS + (1"), "bump"))


def save_binary(path):
    Path(path).write_bytes(build(BUMP).get_info(cl.program_info.BINARIES)[0])


def load_binary(path):
    try:
        program = cl._cl._Program(context, [device], [Path(path).read_bytes()])
        program.build(b"")
    except cl.Error:
        print("rebuilding from source")
        program = build(BUMP)
    bump_once(cl.Kernel(program, "bump"))


def image(kind="2d", channels="UNSIGNED_INT8"):
    shape, coordinate = {
        "1d": ((16,), "x"),
        "2d": ((16, 8), "(int2)(x, y)"),
        "3d": ((16, 8, 4), "(int4)(x, y, z, 0)"),
        "1d_array": ((16, 8), "(int2)(x, y)"),
        "2d_array": ((16, 8, 4), "(int4)(x, y, z, 0)"),
    }[kind]
    suffix, value, dtype = {
        "UNSIGNED_INT8": ("ui", "p + (uint)(1 + 0)", np.uint8),
        "UNORM_INT8": ("f", "p * 0.37f + 0.2f * (1 + 0)", np.uint8),
        "FLOAT": ("f", "p * 0.37f + (1 + 0)", np.float32),
    }[channels]
    source = f"""#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
    __kernel void paint(read_only image{kind}_t in, write_only image{kind}_t out, sampler_t s) {{
      const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      const {"uint4" if suffix == "ui" else "float4"} p = read_image{suffix}(in, s, {coordinate});
      write_image{suffix}(out, {coordinate}, {value});
    }}"""
    pixels = (np.arange(np.prod(shape) * 4) % 200).astype(dtype)
    form = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, channels))
    flags, is_array = FLAGS.READ_WRITE | FLAGS.COPY_HOST_PTR, kind.endswith("array")
    images = [cl.Image(context, flags, form, shape, None, pixels, is_array) for _ in range(2)]
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    launch(kernel_of(source, "paint"), *images, sampler, size=shape)
    queue.finish()


def linear_filter():
    source = """__kernel void zoom(read_only image2d_t in, __global float* out) {
      const sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE |
                          CLK_FILTER_LINEAR;
      const int i = get_global_id(0);
      out[i] = read_imagef(in, s, (float2)(i * 0.057f, i * 0.031f)).x + (1 + 0);
    }"""
    pixels = np.random.default_rng(1).integers(0, 256, (16, 16, 4), dtype=np.uint8)
    picture = cl.image_from_array(context, pixels, 4, norm_int=True)
    launch(kernel_of(source, "zoom"), picture, numbers())
    queue.finish()


def sub_buffers():
    whole = numbers(4 * N)
    first, last = (whole.get_sub_region(4 * N * i, 4 * N) for i in (1, 3))
    launch(kernel_of(ADD, "add"), first, last)
    show(whole)


def overlapping():
    source = """__kernel void echo(__global int* whole, __global int* part) {
      const int i = get_global_id(0);
      part[i] = i + (1 + 0);
      whole[i] = ((volatile __global int*)whole)[256 + i] * 2;
    }"""
    whole = numbers(2 * N)
    launch(kernel_of(source, "echo"), whole, whole.get_sub_region(4 * N, 4 * N))
    show(whole)


def aliased():
    data = numbers()
    launch(kernel_of(ADD, "add"), data, data)
    show(data)


def null_constant_and_struct():
    source = """typedef struct { char tag; int step; float2 unused; } Options;
    __kernel void mixed(__global int* out, __global int* absent, __constant int* table, Options o) {
      out[get_global_id(0)] = (absent ? 0 : table[o.tag]) + o.step + (1 + 0);
    }"""
    data = numbers()
    launch(kernel_of(source, "mixed"), data, None, numbers(), np.array([3, 40, 0, 0], np.int32))
    show(data)


def host_pointer():
    host = np.arange(N, dtype=np.int32)
    data = cl.Buffer(context, FLAGS.READ_WRITE | FLAGS.USE_HOST_PTR, hostbuf=host)
    launch(kernel_of(BUMP, "bump"), data)
    show(data)


def host_no_access():
    hidden, visible = numbers(flags=FLAGS.HOST_NO_ACCESS), numbers()
    launch(kernel_of(BUMP, "bump"), hidden)
    cl.enqueue_copy(queue, visible, hidden)
    show(visible)


def allocates_after_a_launch(more="2"):
    hidden = numbers(flags=FLAGS.HOST_NO_ACCESS)
    launch(kernel_of(BUMP, "bump"), hidden)
    print(len([numbers() for _ in range(int(more))]))
    queue.finish()


def svm():
    data = cl.csvm_empty(context, 2 * N, np.int32)
    with cl.SVM(data).map_rw(queue) as host:
        host[:] = np.arange(2 * N)
    launch(kernel_of(ADD, "add"), cl.SVM(data[3:]), cl.SVM(data[N + 3 :]), size=(N - 3,))
    with cl.SVM(data).map_ro(queue) as host:
        print(host.sum())


def released_in_flight():
    gate = cl.UserEvent(context)
    source, result = numbers(), numbers()
    launch(kernel_of(ADD, "add"), source, result, wait_for=[gate])
    source.release()
    gate.set_status(cl.command_execution_status.COMPLETE)
    show(result)


def written_between_launches():
    data, kernel = numbers(), kernel_of(BUMP, "bump")
    launch(kernel, data)
    launch(kernel, data)
    cl.enqueue_copy(queue, data, np.full(N, 7, np.int32))
    launch(kernel, data)
    mapped, _ = cl.enqueue_map_buffer(queue, data, cl.map_flags.WRITE, 0, (N,), np.int32)
    mapped[:] = 9
    mapped.base.release(queue)
    launch(kernel, data)
    cl.enqueue_copy(queue, data, numbers())
    launch(kernel, data)
    show(data)


def global_offset():
    bump_once(kernel_of(BUMP, "bump"), size=(64,), local=(16,), global_work_offset=(100,))


def driver_chooses_local_size():
    bump_once(kernel_of(BUMP.replace("(1", "get_local_size(0) + get_group_id(0) + (1"), "bump"))


def contexts_and_threads():
    def work():
        own = cl.Context([device])
        own_queue, data = cl.CommandQueue(own), numbers(within=own)
        kernel = kernel_of(BUMP, "bump", within=own)
        for _ in range(5):
            launch(kernel, data, on=own_queue)
        with printing:
            show(data, on=own_queue)

    printing = threading.Lock()
    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def chained(second):
    data, kernel = numbers(), kernel_of(BUMP, "bump")
    event = launch(kernel, data, on=second)
    for value in range(10):
        second.flush()
        event = cl.enqueue_fill_buffer(queue, data, np.int32(value), 0, 4 * N, wait_for=[event])
        queue.flush()
        event = launch(kernel, data, on=second, wait_for=[event])
        event = launch(kernel, data, on=second, wait_for=[event])
    second.flush()
    show(data, wait_for=[event])


def two_queues():
    chained(cl.CommandQueue(context))


def out_of_order():
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    chained(cl.CommandQueue(context, properties=unordered))


def late_user_event():
    gate, data, kernel = cl.UserEvent(context), numbers(), kernel_of(BUMP, "bump")
    launch(kernel, data, wait_for=[gate])
    for _ in range(20):
        launch(kernel, data)
    gate.set_status(cl.command_execution_status.COMPLETE)
    show(data)


def failed_user_event():
    gate, other = cl.UserEvent(context), cl.CommandQueue(context)
    event = launch(kernel_of(BUMP, "bump"), numbers(), on=other, wait_for=[gate])
    other.flush()
    gate.set_status(-5)
    try:
        event.wait()
    except cl.Error as error:
        print("wait failed", error.code)
    bump_once(kernel_of(BUMP, "bump"))


def event_queries():
    data = numbers()
    event = launch(kernel_of(BUMP, "bump"), data)
    event.wait()
    print(event.command_type, event.command_execution_status, event.command_queue == queue)
    print(event.profile.end >= event.profile.start)
    show(data)


def concurrent_writer():
    source = """__kernel void churn(__global uint* d) {
      uint x = get_global_id(0);
      for (int i = 0; i < 20000; ++i) x = x * 1664525u + (x >> 7);
      d[get_global_id(0)] = x;
    }"""
    data, kernel, other = numbers(2 * N), kernel_of(source, "churn"), cl.CommandQueue(context)
    for value in range(10):
        event = launch(kernel, data, local=(N,))
        queue.flush()
        while event.command_execution_status != cl.command_execution_status.COMPLETE:
            value += 1000
            cl.enqueue_copy(other, data, np.full(N, value, np.int32), device_offset=4 * N)
    print("done")


def unreplayable(kind):
    source, options = {
        "assembly": (BUMP.replace("{", '{ __asm__ volatile("nop");'), ""),
        "pointers": (
            """typedef struct Node { __global struct Node* next; int value; } Node;
            __kernel void bump(__global Node* nodes) { nodes[0].value = 1; }""",
            "-cl-std=CL3.0",
        ),
        "variables": (
            "int calls = 0;\n__kernel void bump(__global int* d) { d[0] = ++calls; }",
            "-cl-std=CL2.0",
        ),
    }[kind]
    bump_once(kernel_of(source, "bump", options), size=(1,))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
