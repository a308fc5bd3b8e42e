"""Opens the loader with dlopen, launches through it, and closes it again before it exits."""

import _ctypes
import ctypes

loader = ctypes.CDLL("libOpenCL.so.1")
Handle = ctypes.c_void_p


def create(name, *arguments):
    function = getattr(loader, name)
    function.restype = Handle
    return Handle(function(*arguments, None))


platform, device = Handle(), Handle()
loader.clGetPlatformIDs(1, ctypes.byref(platform), None)
loader.clGetDeviceIDs(platform, ctypes.c_uint64(0xFFFFFFFF), 1, ctypes.byref(device), None)
context = create("clCreateContext", None, 1, ctypes.byref(device), None, None)
queue = create("clCreateCommandQueue", context, device, ctypes.c_uint64(0))
parts = [b"__kernel void set(__global int* d) and text past its length", b"{ *d = 42; }"]
lengths = (ctypes.c_size_t * 2)(parts[0].index(b" and"), 0)
program = create("clCreateProgramWithSource", context, 2, (ctypes.c_char_p * 2)(*parts), lengths)
loader.clBuildProgram(program, 0, None, None, None, None)
kernel = create("clCreateKernel", program, b"set")
data = create("clCreateBuffer", context, ctypes.c_uint64(1), ctypes.c_size_t(4), None)
loader.clSetKernelArg(kernel, 0, ctypes.c_size_t(8), ctypes.byref(data))
print(loader.clEnqueueTask(queue, kernel, 0, None, None), loader.clFinish(queue))
_ctypes.dlclose(loader._handle)
print("closed")
