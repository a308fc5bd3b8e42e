/* Runs the OpenCL launch in launch.h and checks its output against expected.txt.
 * Usage: reproduce [part of a device's or platform's name]
 * Exits 1 if the fault shows, 0 if it does not, and 2 if the test cannot run. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 220
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEALTHY, FAULT, CANNOT_RUN, SECONDS_ALLOWED = 300 };

/* Other drivers than the captured one get standard options, and its macros as a prelude. */
struct unit { const char *file, *options, *portable_options, *portable_prelude; };
struct constant { cl_uint id; size_t size; const char *bytes; };
struct memory { const char *file; size_t size; cl_uint image_type; cl_image_format format; size_t extent[3]; };
struct argument {
  enum { VALUE, LOCAL, MEMORY, SAMPLER } kind;
  size_t size, memory, offset;
  const char *bytes;
  cl_uint normalized, addressing, filter;
};
/* One field of every element of an argument. It is sorted where atomics decide the order. */
struct column {
  const char *argument, *field;
  enum { AS_char, AS_uchar, AS_short, AS_ushort, AS_int, AS_uint, AS_long, AS_ulong, AS_half, AS_float, AS_double } type;
  size_t memory, offset, stride, length;
  int sorted, first_bit, bits;
};
#include "launch.h"

static const char *program_path;
static cl_device_id device;
static cl_context context;
static int on_captured_platform;

static void stop(int verdict, const char *what, cl_int status) {
  fprintf(stderr, "%s: %s", verdict == FAULT ? "FAULT" : "cannot run", what);
  fprintf(stderr, status ? " gave error %d\n" : "\n", status);
  fflush(stdout);
  _exit(verdict);
}

static void need(cl_int status, const char *call) {
  if (status != CL_SUCCESS) stop(CANNOT_RUN, call, status);
}

/* A file beside this program, with a zero after it. */
static char *load(const char *name, size_t *size) {
  const char *slash = strrchr(program_path, '/');
  char path[4096];
  snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash - program_path) + 1 : 0, program_path, name);
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) stop(CANNOT_RUN, path, 0);
  *size = (size_t)ftell(file);
  char *bytes = calloc(*size + 1, 1);
  rewind(file);
  if (!bytes || fread(bytes, 1, *size, file) != *size) stop(CANNOT_RUN, path, 0);
  fclose(file);
  return bytes;
}

static int mentions(const char *text, const char *part) {
  for (size_t at = 0, i; text[at]; ++at) {
    for (i = 0; part[i] && tolower((unsigned char)text[at + i]) == tolower((unsigned char)part[i]);) ++i;
    if (!part[i]) return 1;
  }
  return 0;
}

/* The first that matches `wanted`; without that the captured device, else the first. */
static void choose_device(const char *wanted) {
  cl_platform_id platforms[32];
  cl_uint platform_count = 0;
  char chosen[2048] = "";
  int best = 0;
  need(clGetPlatformIDs(32, platforms, &platform_count), "clGetPlatformIDs");
  for (cl_uint p = 0; p < platform_count && p < 32; ++p) {
    cl_device_id devices[32];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 32, devices, &count) != CL_SUCCESS) continue;
    for (cl_uint d = 0; d < count && d < 32; ++d) {
      char name[400] = "", platform[400] = "", driver[400] = "", version[400] = "", label[2048];
      clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform, platform, NULL);
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
      clGetDeviceInfo(devices[d], CL_DRIVER_VERSION, sizeof driver, driver, NULL);
      clGetDeviceInfo(devices[d], CL_DEVICE_VERSION, sizeof version, version, NULL);
      snprintf(label, sizeof label, "%s (%s %s), %s", name, platform, driver, version);
      const int same_platform = strcmp(platform, captured_platform) == 0;
      const int score = wanted ? mentions(label, wanted) : 1 + same_platform + !strcmp(name, captured_device);
      if (score <= best) continue;
      best = score;
      device = devices[d];
      on_captured_platform = same_platform;
      strcpy(chosen, label);
    }
  }
  if (!device) stop(CANNOT_RUN, "no such device", 0);
  printf("device: %s\n", chosen);
  fflush(stdout);
}

static cl_program create_program(const struct unit *unit) {
  cl_int status;
  size_t size, slice_size;
  const char *source = load(unit->file, &size);
  const char *parts[] = {is_slice ? load("slice.h", &slice_size) : "\n",
                         on_captured_platform ? "\n" : unit->portable_prelude, "\n#line 1\n", source};
#ifdef IS_SPIRV
  cl_program program = clCreateProgramWithIL(context, parts[3], size, &status);
  for (size_t i = 0; i < constant_count && status == CL_SUCCESS; ++i)
    status = clSetProgramSpecializationConstant(program, constants[i].id, constants[i].size, constants[i].bytes);
#else
  cl_program program = clCreateProgramWithSource(context, 4, parts, NULL, &status);
  (void)constants, (void)constant_count;
#endif
  need(status, "creating the program");
  return program;
}

static cl_program build_program(void) {
  cl_program *objects = calloc(unit_count, sizeof *objects);
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < unit_count; ++i) {
    static char log[1 << 16];
    const char *options = on_captured_platform ? units[i].options : units[i].portable_options;
    objects[i] = create_program(&units[i]);
    status = is_linked ? clCompileProgram(objects[i], 1, &device, options, 0, NULL, NULL, NULL, NULL)
                       : clBuildProgram(objects[i], 1, &device, options, NULL, NULL);
    if (status != CL_SUCCESS) clGetProgramBuildInfo(objects[i], device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
    need(status, "building the program");
  }
  if (!is_linked) return objects[0];
  cl_program linked = clLinkProgram(context, 1, &device, on_captured_platform ? link_options : "",
                                    (cl_uint)unit_count, objects, NULL, NULL, &status);
  need(status, "clLinkProgram");
  return linked;
}

static cl_mem create_memory(const struct memory *memory, void *bytes) {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  const cl_uint type = memory->image_type;
  const size_t *extent = memory->extent;
  cl_image_desc shape = {.image_type = type, .image_width = extent[0]};
  cl_int status;
  if (type == 0 || type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    shape.buffer = clCreateBuffer(context, flags, memory->size, bytes, &status);
    need(status, "clCreateBuffer");
    if (type == 0) return shape.buffer;
    bytes = NULL;
  }
  if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
    shape.image_height = extent[1];
  if (type == CL_MEM_OBJECT_IMAGE3D) shape.image_depth = extent[2];
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) shape.image_array_size = extent[1];
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.image_array_size = extent[2];
  cl_mem image = clCreateImage(context, bytes ? flags : CL_MEM_READ_WRITE, &memory->format, &shape, bytes, &status);
  need(status, "clCreateImage");
  return image;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const cl_mem *objects) {
  const struct argument *argument = &arguments[index];
  cl_int status = CL_SUCCESS;
  if (argument->kind == SAMPLER) {
    cl_sampler sampler = clCreateSampler(context, argument->normalized, argument->addressing, argument->filter, &status);
    return status ? status : clSetKernelArg(kernel, index, sizeof sampler, &sampler);
  }
  if (argument->kind != MEMORY) return clSetKernelArg(kernel, index, argument->size, argument->bytes);
  const cl_buffer_region region = {argument->offset, argument->size};
  cl_mem object = objects[argument->memory];
  if (argument->size != memories[argument->memory].size)
    object = clCreateSubBuffer(object, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  return status ? status : clSetKernelArg(kernel, index, sizeof object, &object);
}

/* Returns the contents of each memory after the launch. */
static char **launch(void) {
  cl_int status;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  need(status, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  need(status, "clCreateCommandQueue");
  cl_kernel kernel = clCreateKernel(build_program(), kernel_name, &status);
  need(status, "clCreateKernel");
  cl_mem *objects = calloc(memory_count + 1, sizeof *objects);
  char **contents = calloc(memory_count + 1, sizeof *contents);
  for (size_t i = 0, size; i < memory_count; ++i) {
    contents[i] = load(memories[i].file, &size);
    if (size != memories[i].size) stop(CANNOT_RUN, "an input file has the wrong size", 0);
    objects[i] = create_memory(&memories[i], contents[i]);
  }
  for (cl_uint i = 0; i < argument_count; ++i) need(set_argument(kernel, i, objects), "setting an argument");
  need(clEnqueueNDRangeKernel(queue, kernel, dimensions, global_offset, global_size,
                              local_size[0] ? local_size : NULL, 0, NULL, NULL), "clEnqueueNDRangeKernel");
  status = clFinish(queue);
  for (size_t i = 0, origin[3] = {0}; i < memory_count && status == CL_SUCCESS; ++i)
    status = memories[i].image_type
        ? clEnqueueReadImage(queue, objects[i], CL_TRUE, origin, memories[i].extent, 0, 0, contents[i], 0, NULL, NULL)
        : clEnqueueReadBuffer(queue, objects[i], CL_TRUE, 0, memories[i].size, contents[i], 0, NULL, NULL);
  if (status != CL_SUCCESS) stop(FAULT, "the launch", status);
  return contents;
}

static long double from_half(unsigned bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const long double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                           : exponent     ? ldexpl(1024 + fraction, exponent - 25) : ldexpl(fraction, -24);
  return bits >> 15 ? -size : size;
}

static long double number_at(const char *bytes, const struct column *column) {
  static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  union { cl_char c; cl_short s; cl_int i; cl_long l; cl_ulong u; float f; double d; } raw = {.u = 0};
  memcpy(&raw, bytes, sizes[column->type]);
  switch (column->type) {
    case AS_char: return raw.c;
    case AS_short: return raw.s;
    case AS_int: return raw.i;
    case AS_long: return raw.l;
    case AS_half: return from_half((unsigned)raw.u);
    case AS_float: return raw.f;
    case AS_double: return raw.d;
    default: return column->bits ? raw.u >> column->first_bit & ((1u << column->bits) - 1) : raw.u;
  }
}

static int ascending(const void *left, const void *right) {
  const long double a = *(const long double *)left, b = *(const long double *)right;
  return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int is_within(long double got, long double expected, long double tolerance) {
  if (isnan(got) || isnan(expected)) return isnan(got) && isnan(expected);
  if (got == expected) return tolerance > 0 || !signbit(got) == !signbit(expected);
  return isfinite(got) && isfinite(expected) && fabsl(got - expected) <= tolerance;
}

static int check(char **contents) {
  size_t size, number, index, checked = 0, wrong = 0, loaded = column_count;
  long double expected, tolerance, *values = NULL;
  for (char *line = strtok(load("expected.txt", &size), "\n"); line; line = strtok(NULL, "\n")) {
    if (sscanf(line, "%zu %zu %Lg %Lg", &number, &index, &expected, &tolerance) != 4) continue;
    if (number >= column_count || index >= columns[number].length) break;
    const struct column *column = &columns[number];
    if (loaded != number) {
      values = realloc(values, column->length * sizeof *values);
      if (!values) stop(CANNOT_RUN, "out of memory", 0);
      for (size_t i = 0; i < column->length; ++i)
        values[i] = number_at(contents[column->memory] + column->offset + i * column->stride, column);
      if (column->sorted) qsort(values, column->length, sizeof *values, ascending);
      loaded = number;
    }
    ++checked;
    if (!is_within(values[index], expected, tolerance) && ++wrong <= 8)
      printf("%s%s[%zu]%s: got %.20Lg, expected %.20Lg\n", column->sorted ? "sorted " : "",
             column->argument, index, column->field, values[index], expected);
  }
  if (checked != expected_count) stop(CANNOT_RUN, "expected.txt is damaged", 0);
  printf("%s: %zu of %zu checked values are wrong\n", wrong > strays_allowed ? "FAULT" : "no fault", wrong, checked);
  return wrong > strays_allowed ? FAULT : HEALTHY;
}

/* The driver runs in a child, so that its crash or hang is a verdict like any other. */
int main(int argc, char **argv) {
  int status, chosen[2];
  char mark = 0;
  program_path = argv[0];
  if (pipe(chosen) != 0) stop(CANNOT_RUN, "pipe", 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(SECONDS_ALLOWED);
    choose_device(argc > 1 ? argv[1] : NULL);
    if (write(chosen[1], &mark, 1) != 1) stop(CANNOT_RUN, "pipe", 0);
    status = check(launch());
    fflush(stdout);
    _exit(status);
  }
  if (child < 0 || waitpid(child, &status, 0) < 0) stop(CANNOT_RUN, "fork", 0);
  close(chosen[1]);
  /* Before the device is chosen, the driver that crashed may be another. */
  if (WIFSIGNALED(status)) stop(read(chosen[0], &mark, 1) == 1 ? FAULT : CANNOT_RUN, strsignal(WTERMSIG(status)), 0);
  return WEXITSTATUS(status);
}
