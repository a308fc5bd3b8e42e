"""Opens each LOADER[=VENDORS FOLDER] with dlopen, launches through it, and closes it again."""

import _ctypes
import ctypes
import os
import sys

Handle = ctypes.c_void_p


def launch_through(loader):
    def create(name, *arguments):
        function = getattr(loader, name)
        function.restype = Handle
        return Handle(function(*arguments, None))

    platform, device = Handle(), Handle()
    loader.clGetPlatformIDs(1, ctypes.byref(platform), None)
    loader.clGetDeviceIDs(platform, ctypes.c_uint64(0xFFFFFFFF), 1, ctypes.byref(device), None)
    properties = (Handle * 3)(0x1084, platform, None)  # CL_CONTEXT_PLATFORM
    context = create("clCreateContext", properties, 1, ctypes.byref(device), None, None)
    queue = create("clCreateCommandQueue", context, device, ctypes.c_uint64(0))
    parts = [b"__kernel void set(__global int* d) and text past its length", b"{ *d = (1 + 0); }"]
    lengths = (ctypes.c_size_t * 2)(parts[0].index(b" and"), 0)
    strings = (ctypes.c_char_p * 2)(*parts)
    program = create("clCreateProgramWithSource", context, 2, strings, lengths)
    loader.clBuildProgram(program, 0, None, None, None, None)
    kernel = create("clCreateKernel", program, b"set")
    data = create("clCreateBuffer", context, ctypes.c_uint64(1), ctypes.c_size_t(4), None)
    loader.clSetKernelArg(kernel, 0, ctypes.c_size_t(8), ctypes.byref(data))
    print(loader.clEnqueueTask(queue, kernel, 0, None, None), loader.clFinish(queue))


for argument in sys.argv[1:]:
    path, _, vendors = argument.partition("=")
    if vendors:
        os.environ["OCL_ICD_VENDORS"] = vendors
    opened = ctypes.CDLL(path)
    launch_through(opened)
    _ctypes.dlclose(opened._handle)
    print("closed")
