"""An OpenCL application with a scenario for each core feature: features.py NAME [ARGUMENT]."""

import contextlib
import ctypes
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from host import (
    ADD,
    BUMP,
    FLAGS,
    N,
    build,
    bump_once,
    cl,
    context,
    device,
    kernel_of,
    launch,
    loader,
    np,
    numbers,
    queue,
    show,
)


def includes(form="absolute"):
    with tempfile.TemporaryDirectory() as folder:
        headers = Path(folder, "inc dir/sub" if form == "quoted" else "inc/sub")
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
        path = {"absolute": f" {folder}/inc", "relative": "inc", "quoted": f'"{folder}/inc dir"'}
        kernel = kernel_of(source, "bump", f"-I{path[form]} -D SEVEN=7")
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


def header_order():
    """Each header is in two places, and the compiler takes the one that says 1."""
    files = {
        "here.h": "#define A 1",
        "first/here.h": "#define A 2",
        "first/given.h": "#define B 2",
        "second/outer.h": '#include "beside.h"\n#include <angled.h>',
        "second/beside.h": "#define C 1",
        "first/angled.h": "#define D 1",
        "second/angled.h": "#define D 2",
    }
    embedded = {"given.h": "#define B 1\n", "beside.h": "#define C 2\n"}
    source = """#include "here.h"
    #include "given.h"
    #include "outer.h"
    __kernel void bump(__global int* d) { d[get_global_id(0)] = A + B + C + D + (1 + 0); }"""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text + "\n")
        program = cl.Program(context, source)
        headers = [(name, cl.Program(context, text)) for name, text in embedded.items()]
        program.compile(["-I", "first", "-I", "second"], headers=headers)
        kernel = cl.link_program(context, [program]).bump
        os.chdir("/")
    bump_once(kernel)


def several_strings():
    parts = [
        b"#define STEP 3\n__kernel void bump(__global int* d) { d[get_",
        b"global_id(0)] = STEP + (1 + 0); } not this",
    ]
    lengths = (ctypes.c_size_t * 2)(0, parts[1].index(b" not this"))
    # Where PyOpenCL has a loader of its own, this makes the system's load its layers too.
    loader.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
    loader.clCreateProgramWithSource.restype = ctypes.c_void_p
    strings = (ctypes.c_char_p * 2)(*parts)
    handle = loader.clCreateProgramWithSource(
        ctypes.c_void_p(context.int_ptr), 2, strings, lengths, None
    )
    program = cl._cl._Program.from_int_ptr(handle)
    program.build(b"")
    bump_once(cl.Kernel(program, "bump"))


def rebuild():
    source = "__kernel void bump(__global int* d) { d[get_global_id(0)] = VALUE + (1 + 0); }"
    program = cl._cl._Program(context, source)
    for value in (3, 4):
        # A driver may hold on to the last kernel for a moment, and refuse to rebuild meanwhile.
        for _ in range(100):
            with contextlib.suppress(cl.Error):
                program.build(f"-DVALUE={value}".encode())
                break
            time.sleep(0.05)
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
    kernel = kernel_of(BUMP.replace("(1", "__OPENCL_C_VERSION__ + (1"), "bump")
    bump_once(kernel)
    bump_once(kernel)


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


def cached_binary(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    path = Path(folder) / f"{device.driver_version}.bin"
    print("hit" if path.exists() else "missed")
    if not path.exists():
        save_binary(path)
    load_binary(path)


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


def image_over_a_buffer():
    source = """__kernel void paint(read_only image1d_buffer_t in, __global int* out) {
      out[get_global_id(0)] = read_imagei(in, (int)get_global_id(0)).y + (1 + 0);
    }"""
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.SIGNED_INT32)
    pixels, data = numbers(4 * N), numbers()
    picture = cl.Image(context, FLAGS.READ_ONLY, form, (N,), buffer=pixels)
    launch(kernel_of(source, "paint"), picture, data)
    show(data)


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


def arguments_set_again():
    source = """__kernel void again(__global int* out, __global int* more, ulong wide, int narrow,
                                    __read_only image2d_t picture, sampler_t how) {
      out[get_global_id(0)] += (more ? more[7] : 0) + (int)(wide >> 32) * 3 + (int)wide + narrow +
                               read_imagei(picture, how, (int2)(-1, 0)).x + (1 + 0);
    }"""
    kernel, buffers = kernel_of(source, "again"), [numbers(), numbers(), None]
    pixels = np.full((2, 2, 4), 5, np.int32)
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.SIGNED_INT32)
    picture = cl.Image(context, FLAGS.READ_ONLY | FLAGS.COPY_HOST_PTR, form, (2, 2), None, pixels)
    modes = (cl.addressing_mode.CLAMP, cl.addressing_mode.CLAMP_TO_EDGE)
    samplers = [cl.Sampler(context, False, mode, cl.filter_mode.NEAREST) for mode in modes]
    data = numbers()
    for step in range(5):
        wide, narrow = np.uint64((step << 32) + 9 * step), np.int32(-step)
        launch(kernel, data, buffers[step % 3], wide, narrow, picture, samplers[step % 2])
    # A call that the driver refuses leaves the argument as it was.
    for index, wrong in ((2, np.int32(1)), (5, np.uint64(0))):
        try:
            kernel.set_arg(index, wrong)
        except cl.Error as error:
            print(error.code)
    launch(kernel)
    show(data)


def host_pointer():
    host = np.arange(N, dtype=np.int32)
    data = cl.Buffer(context, FLAGS.READ_WRITE | FLAGS.USE_HOST_PTR, hostbuf=host)
    launch(kernel_of(BUMP, "bump"), data)
    show(data)


def host_no_access(count=N):
    hidden, visible = numbers(int(count), FLAGS.HOST_NO_ACCESS), numbers(int(count))
    launch(kernel_of(BUMP, "bump"), hidden, size=(int(count),))
    cl.enqueue_copy(queue, visible, hidden)
    show(visible)


def allocates_after_a_launch(more="2"):
    hidden = numbers(flags=FLAGS.HOST_NO_ACCESS)
    launch(kernel_of(BUMP, "bump"), hidden)
    print(len([numbers() for _ in range(int(more))]))
    queue.finish()


def reads_after_a_launch():
    hidden, other = numbers(flags=FLAGS.HOST_NO_ACCESS), numbers()
    launch(kernel_of(BUMP, "bump"), hidden)
    show(other)


def waits_for_a_launch():
    event = launch(kernel_of(BUMP, "bump"), numbers())
    event.wait()
    print(event.command_execution_status)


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


def two_devices():
    devices = device.platform.get_devices()
    shared = cl.Context(devices)
    data, kernel = numbers(within=shared), kernel_of(BUMP, "bump", within=shared)
    for each in devices:
        own_queue = cl.CommandQueue(shared, each)
        launch(kernel, data, on=own_queue).wait()
    print(len(devices))
    show(data, on=own_queue)


def callback_launches():
    data, kernel, done = numbers(), kernel_of(BUMP, "bump"), threading.Event()

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    def launch_again(*_):
        launch(kernel, data)
        done.set()

    event = launch(kernel, data)
    loader.clSetEventCallback(ctypes.c_void_p(event.int_ptr), 0, launch_again, None)
    queue.flush()
    done.wait()
    show(data)


def child_process():
    bump_once(kernel_of(BUMP, "bump"))
    sys.stdout.flush()
    subprocess.run([sys.executable, __file__, "aliased"], check=True)


def profiling_times():
    """The copies round a launch take as long for any number of steps; the kernel does not."""
    source = """__kernel void churn(__global uint* d, int steps) {
      for (int i = 0; i < steps; ++i) d[get_global_id(0)] = d[get_global_id(0)] * 1664525u >> 1;
    }"""
    data, kernel = numbers(), kernel_of(source, "churn")

    def shortest(steps):
        events = [launch(kernel, data, np.int32(steps)) for _ in range(5)]
        queue.finish()
        return min(event.profile.end - event.profile.start for event in events)

    print("longer" if shortest(200_000) > 10 * shortest(1) else "alike")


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


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
