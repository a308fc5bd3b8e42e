/* Runs the OpenCL launch in launch.h and checks its output against expected.txt.
 * Usage: reproduce [part of a device's or platform's name]
 * Exits 1 if the fault shows, 0 if it does not, and 2 if the test cannot run. */
#define _POSIX_C_SOURCE 200809L
#define _CRT_SECURE_NO_WARNINGS
#define CL_TARGET_OPENCL_VERSION 220
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#define SEPARATORS "/\\"
#else
#include <sys/wait.h>
#include <unistd.h>
#define SEPARATORS "/"
#endif

enum { HEALTHY, FAULT, CANNOT_RUN, SECONDS_ALLOWED = 300 };

/* Other drivers than the captured one get standard options, and its macros as a prelude. */
struct unit { const char *file, *options, *portable_options, *portable_prelude; };
struct constant { cl_uint id; size_t size; const char *bytes; };
struct memory { const char *file; size_t size; cl_uint image_type; cl_image_format format; size_t extent[3];
                cl_ulong address; int is_variable; };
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
  _Exit(verdict);
}

static void need(cl_int status, const char *call) {
  if (status != CL_SUCCESS) stop(CANNOT_RUN, call, status);
}

/* A file beside this program, with a zero after it. */
static char *load(const char *name, size_t *size) {
  char path[4096];
  int folder = (int)strlen(program_path);
  while (folder > 0 && !strchr(SEPARATORS, program_path[folder - 1])) --folder;
  snprintf(path, sizeof path, "%.*s%s", folder, program_path, name);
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
                         on_captured_platform ? "\n" : unit->portable_prelude, "\n#line 1\n", source,
                         "\n", variable_kernels};
#ifdef IS_SPIRV
  cl_program program = clCreateProgramWithIL(context, parts[3], size, &status);
  for (size_t i = 0; unit == units && i < constant_count && status == CL_SUCCESS; ++i)
    status = clSetProgramSpecializationConstant(program, constants[i].id, constants[i].size, constants[i].bytes);
#else
  cl_program program = clCreateProgramWithSource(context, *variable_kernels ? 6 : 4, parts, NULL, &status);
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

#ifdef HAS_POINTERS
/* Memory that pointers lead to is shared virtual memory, between margins that show an overrun. */
enum { MARGIN = 4096, MARGIN_BYTE = 0xa5 };
static char **shared;

/* Any aligned word that holds an address in one of the memories is taken for a pointer. */
static void move_pointers(char *bytes, size_t size, int back) {
  for (size_t at = 0; at + sizeof(cl_ulong) <= size; at += sizeof(cl_ulong)) {
    cl_ulong word, moved = 0, least = (cl_ulong)-1;
    memcpy(&word, bytes + at, sizeof word);
    for (size_t i = 0; i < memory_count; ++i) {
      const cl_ulong here = (size_t)shared[i], there = memories[i].address, offset = word - (back ? here : there);
      if (there && offset <= memories[i].size && offset < least) moved = (back ? there : here) + (least = offset);
    }
    if (moved) memcpy(bytes + at, &moved, sizeof moved);
  }
}

static void share_memory(cl_command_queue queue, cl_kernel kernel) {
  void **all = calloc(memory_count, sizeof *all);
  const unsigned char byte = MARGIN_BYTE;
  size_t count = 0;
  shared = calloc(memory_count, sizeof *shared);
  for (size_t i = 0; i < memory_count; ++i) {
    const size_t size = memories[i].size + 2 * MARGIN;
    if (!memories[i].address) continue;
    char *block = all[count++] = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
    if (!block) stop(CANNOT_RUN, "the device gives no shared virtual memory", 0);
    need(clEnqueueSVMMemFill(queue, block, &byte, 1, size, 0, NULL, NULL), "clEnqueueSVMMemFill");
    shared[i] = block + MARGIN;
  }
  need(clFinish(queue), "clFinish");
  need(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof *all, all), "clSetKernelExecInfo");
}

static cl_int read_shared(cl_command_queue queue, size_t i, char *into) {
  unsigned char margin[MARGIN];
  for (int side = 0; side < 2; ++side) {
    const char *start = side ? shared[i] + memories[i].size : shared[i] - MARGIN;
    need(clEnqueueSVMMemcpy(queue, CL_TRUE, margin, start, MARGIN, 0, NULL, NULL), "clEnqueueSVMMemcpy");
    for (int at = 0; at < MARGIN; ++at) {
      if (margin[at] == MARGIN_BYTE) continue;
      printf("%s has %zu bytes, and its byte %lld was written\n", memories[i].file, memories[i].size,
             (long long)(start + at - shared[i]));
      stop(FAULT, "the kernel writes outside its memory", 0);
    }
  }
  return clEnqueueSVMMemcpy(queue, CL_TRUE, into, shared[i], memories[i].size, 0, NULL, NULL);
}
#endif

static void set_variable(cl_command_queue queue, cl_program program, size_t i, cl_mem bytes) {
  char name[64];
  cl_int status;
  snprintf(name, sizeof name, "clshadow_set_%zu", i);
  cl_kernel kernel = clCreateKernel(program, name, &status);
  need(status ? status : clSetKernelArg(kernel, 0, sizeof bytes, &bytes), name);
  need(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &memories[i].size, NULL, 0, NULL, NULL), name);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const cl_mem *objects) {
  const struct argument *argument = &arguments[index];
  cl_int status = CL_SUCCESS;
  if (argument->kind == SAMPLER) {
    cl_sampler sampler = clCreateSampler(context, argument->normalized, argument->addressing, argument->filter, &status);
    return status ? status : clSetKernelArg(kernel, index, sizeof sampler, &sampler);
  }
#ifdef HAS_POINTERS
  if (argument->kind == MEMORY && shared[argument->memory])
    return clSetKernelArgSVMPointer(kernel, index, shared[argument->memory] + argument->offset);
  if (argument->kind == VALUE) {
    char *value = memcpy(malloc(argument->size), argument->bytes, argument->size);
    move_pointers(value, argument->size, 0);
    return clSetKernelArg(kernel, index, argument->size, value);
  }
#endif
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
  cl_program program = build_program();
  cl_kernel kernel = clCreateKernel(program, kernel_name, &status);
  need(status, "clCreateKernel");
#ifdef HAS_POINTERS
  share_memory(queue, kernel);
#endif
  cl_mem *objects = calloc(memory_count + 1, sizeof *objects);
  char **contents = calloc(memory_count + 1, sizeof *contents);
  for (size_t i = 0, size; i < memory_count; ++i) {
    contents[i] = load(memories[i].file, &size);
    if (size != memories[i].size) stop(CANNOT_RUN, "an input file has the wrong size", 0);
#ifdef HAS_POINTERS
    if (!memories[i].image_type) move_pointers(contents[i], size, 0);
    if (shared[i]) {
      need(clEnqueueSVMMemcpy(queue, CL_TRUE, shared[i], contents[i], size, 0, NULL, NULL), "clEnqueueSVMMemcpy");
      continue;
    }
#endif
    objects[i] = create_memory(&memories[i], contents[i]);
    if (memories[i].is_variable) set_variable(queue, program, i, objects[i]);
  }
  for (cl_uint i = 0; i < argument_count; ++i) need(set_argument(kernel, i, objects), "setting an argument");
  need(clEnqueueNDRangeKernel(queue, kernel, dimensions, global_offset, global_size,
                              local_size[0] ? local_size : NULL, 0, NULL, NULL), "clEnqueueNDRangeKernel");
  status = clFinish(queue);
  for (size_t i = 0, origin[3] = {0}; i < memory_count && status == CL_SUCCESS; ++i) {
    if (memories[i].image_type) {
      status = clEnqueueReadImage(queue, objects[i], CL_TRUE, origin, memories[i].extent, 0, 0, contents[i], 0, NULL, NULL);
      continue;
    }
    if (objects[i]) status = clEnqueueReadBuffer(queue, objects[i], CL_TRUE, 0, memories[i].size, contents[i], 0, NULL, NULL);
#ifdef HAS_POINTERS
    if (shared[i]) status = read_shared(queue, i, contents[i]);
    move_pointers(contents[i], memories[i].size, 1);
#endif
  }
  if (status != CL_SUCCESS) stop(FAULT, "the launch", status);
  return contents;
}

/* A float is in `real`. An integer is in `whole`, with its sign bit turned so that it sorts. */
struct number { double real; cl_ulong whole; };
static const cl_ulong sign_bit = 1ull << 63;

static int is_signed(const struct column *column) { return column->type % 2 == AS_char % 2; }
static struct number real(double value) { return (struct number){value, 0}; }
static struct number whole(cl_ulong bits, const struct column *column) {
  return (struct number){0, is_signed(column) ? bits ^ sign_bit : bits};
}

static double from_half(unsigned bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                      : exponent     ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
  return bits >> 15 ? -size : size;
}

static struct number number_at(const char *bytes, const struct column *column) {
  static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  union { cl_char c; cl_short s; cl_int i; cl_ulong u; float f; double d; } raw = {.u = 0};
  memcpy(&raw, bytes, sizes[column->type]);
  switch (column->type) {
    case AS_char: return whole((cl_ulong)raw.c, column);
    case AS_short: return whole((cl_ulong)raw.s, column);
    case AS_int: return whole((cl_ulong)raw.i, column);
    case AS_half: return real(from_half((unsigned)raw.u));
    case AS_float: return real(raw.f);
    case AS_double: return real(raw.d);
    default: return whole(column->bits ? raw.u >> column->first_bit & ((1u << column->bits) - 1) : raw.u, column);
  }
}

static void print_number(struct number number, const struct column *column) {
  if (column->type >= AS_half) printf("%.17g", number.real);
  else if (is_signed(column)) printf("%lld", (long long)(number.whole ^ sign_bit));
  else printf("%llu", (unsigned long long)number.whole);
}

/* Not every C library reads these two. */
static double read_real(const char *text) {
  return strstr(text, "nan") ? NAN : strstr(text, "inf") ? (*text == '-' ? -INFINITY : INFINITY) : strtod(text, NULL);
}

static int ascending(const void *left, const void *right) {
  const struct number *a = left, *b = right;
  if (a->whole != b->whole) return a->whole < b->whole ? -1 : 1;
  return isnan(a->real) || isnan(b->real) ? !!isnan(a->real) - !!isnan(b->real) : (a->real > b->real) - (a->real < b->real);
}

static int is_within(struct number got, struct number expected, double tolerance) {
  if (got.whole != expected.whole)
    return (double)(got.whole > expected.whole ? got.whole - expected.whole : expected.whole - got.whole) <= tolerance;
  if (isnan(got.real) || isnan(expected.real)) return isnan(got.real) && isnan(expected.real);
  if (got.real == expected.real) return tolerance > 0 || !signbit(got.real) == !signbit(expected.real);
  return isfinite(got.real) && isfinite(expected.real) && fabs(got.real - expected.real) <= tolerance;
}

static int check(char **contents) {
  size_t size, number, index, checked = 0, wrong = 0, loaded = column_count;
  char expected_text[64], tolerance[64];
  struct number *values = NULL;
  for (char *line = strtok(load("expected.txt", &size), "\n"); line; line = strtok(NULL, "\n")) {
    if (sscanf(line, "%zu %zu %63s %63s", &number, &index, expected_text, tolerance) != 4) continue;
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
    const struct number expected =
        column->type >= AS_half ? real(read_real(expected_text)) : whole(strtoull(expected_text, NULL, 10), column);
    if (is_within(values[index], expected, read_real(tolerance)) || ++wrong > 8) continue;
    printf("%s%s[%zu]%s: got ", column->sorted ? "sorted " : "", column->argument, index, column->field);
    print_number(values[index], column);
    printf(", expected ");
    print_number(expected, column);
    printf("\n");
  }
  if (checked != expected_count) stop(CANNOT_RUN, "expected.txt is damaged", 0);
  printf("%s: %zu of %zu checked values are wrong\n", wrong > strays_allowed ? "FAULT" : "no fault", wrong, checked);
  return wrong > strays_allowed ? FAULT : HEALTHY;
}

#ifdef _WIN32
static LONG WINAPI crashed(EXCEPTION_POINTERS *unused) {
  (void)unused;
  stop(context ? FAULT : CANNOT_RUN, "a crash", 0);
  return EXCEPTION_EXECUTE_HANDLER;
}

static DWORD WINAPI watch(void *unused) {
  (void)unused;
  Sleep(SECONDS_ALLOWED * 1000);
  stop(context ? FAULT : CANNOT_RUN, "a hang", 0);
  return 0;
}

/* The driver's crash or hang is a verdict like any other. */
int main(int argc, char **argv) {
  program_path = argv[0];
  SetUnhandledExceptionFilter(crashed);
  CreateThread(NULL, 0, watch, NULL, 0, NULL);
  choose_device(argc > 1 ? argv[1] : NULL);
  const int status = check(launch());
  fflush(stdout);
  _Exit(status);
}
#else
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
#endif
