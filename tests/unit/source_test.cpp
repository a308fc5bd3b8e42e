#include <gtest/gtest.h>

#include "shadow/model/build_options.h"
#include "shadow/model/text.h"
#include "shadow/source/analyse/feeding_places.h"
#include "shadow/source/analyse/kernel_facts.h"
#include "shadow/source/instrument/add_noise.h"
#include "shadow/source/parse/parser.h"
#include "shadow/source/parse/source_lines.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

Device reading_device() { return {.extensions = "cl_khr_fp64 cl_khr_global_int32_base_atomics"}; }

Syntax parse(const Unit& unit) {
  Parsed parsed = parse_kernel(unit, "k", reading_device());
  if (!parsed.syntax) throw std::runtime_error(parsed.problem);
  return std::move(*parsed.syntax);
}

KernelFacts facts_of(const std::string& source, const std::string& version = "1.2") {
  return read_facts(parse({source, "-cl-std=CL" + version}));
}

std::string slots_text(const ElementType& type) {
  std::vector<std::string> parts;
  for (const Slot& slot : type.slots)
    parts.push_back(cat(scalar_name(slot.scalar), slot.path, '@', slot.offset));
  return join(parts, " ");
}

TEST(Source, ResolvesTypedefsAndNestedStructs) {
  const KernelFacts facts = facts_of(R"(
    typedef float real;
    typedef struct { char tag; struct { real flow[2]; } inner; short3 at; } Cell;
    __kernel void k(__global Cell* cells) {})");
  EXPECT_EQ(facts.parameters[0].element.size, 24);
  EXPECT_EQ(slots_text(facts.parameters[0].element),
            "char.tag@0 float.inner.flow[0]@4 float.inner.flow[1]@8 short.at.x@16 short.at.y@18 "
            "short.at.z@20");
}

TEST(Source, IntegersThatACompareAndSwapFillsWithFloatsAreFloats) {
  const KernelFacts facts = facts_of(R"(
    __kernel void k(__global uint* sums, __global uint* owners, __global uint* counted,
                    __global uint* stored, float term) {
      atomic_cmpxchg(&sums[1], 0, as_uint(as_float(sums[1]) + term));
      atomic_cmpxchg(&owners[1], 0, (uint)term);
      atomic_cmpxchg(counted, 0, as_uint(term));
      atomic_inc(counted + 1);
      atomic_cmpxchg(stored, 0, as_uint(term));
      stored[1] = 7;
    })");
  EXPECT_EQ(facts.parameters[0].element.name, "float");
  for (const size_t i : {1, 2, 3}) EXPECT_EQ(facts.parameters[i].element.name, "uint") << i;
}

TEST(Source, FindsTheLinesThatFeedAStore) {
  const Syntax syntax = parse({R"(__kernel void k(__global int* in, __global int* out) {
      const int i = get_global_id(0);
      int sum = 0, unused = in[0];
      const int term = in[i] * 3;
      unused += term;
      sum += term;
      out[i] = sum;
    })"});
  EXPECT_EQ(feeding_places(syntax, {7}, 3), (std::vector<Place>{{6}, {4}}));
  EXPECT_EQ(feeding_places(syntax, {7}, 1), (std::vector<Place>{{6}}));
}

TEST(Source, FollowsCastsButNotThoseForAtomics) {
  const KernelFacts facts = facts_of(R"(
    void put(__global uchar* bytes) { *(__global float4*)(bytes + 16) = 1; }
    __kernel void k(__global uchar* a, __global float* b, __global ushort* c, __global float* d) {
      put(a);
      atomic_cmpxchg((volatile __global int*)b, 0, 1);
      vstore_half(1.0f, 0, (__global half*)c);
      __global int* whole = (__global int*)d;
      whole[0] = 1;
    })");
  std::vector<std::string> names;
  for (const Parameter& parameter : facts.parameters) names.push_back(parameter.element.name);
  EXPECT_EQ(join(names, " "), "float float half int");
}

TEST(Source, AnAlignedHalf3HasNoFourthLane) {
  const KernelFacts facts =
      facts_of("__kernel void k(__global half* out) { vstorea_half3((float3)(1), 0, out); }");
  EXPECT_EQ(slots_text(facts.parameters[0].element), "half.x@0 half.y@2 half.z@4");
}

TEST(Source, KnowsWhenTheOrderOfAtomicsShows) {
  EXPECT_FALSE(
      facts_of("__kernel void k(__global int* n) { if (n[1]) atomic_inc(n); }").atomics_show_order);
  EXPECT_TRUE(facts_of("__kernel void k(__global int* n) { n[atomic_inc(n) + 1] = 2; }")
                  .atomics_show_order);
  EXPECT_TRUE(facts_of("__kernel void k(__global int* n) { do n[1] = 2; while (atomic_inc(n)); }")
                  .atomics_show_order);
}

TEST(Source, KnowsAJobQueueFromACompaction) {
  const auto facts = [](const std::string& body) {
    return facts_of("__kernel void k(__global int* n, __global int* out) {" + body + "}");
  };
  EXPECT_TRUE(facts("for (int job; (job = atomic_inc(n)) < 9;) out[job] = 1;").atomics_end_loops);
  EXPECT_TRUE(facts("for (;;) { int job = atomic_inc(n); if (job > 9) break; }").atomics_end_loops);
  EXPECT_FALSE(facts("for (int i = 0; i < 9; ++i) out[atomic_inc(n)] = i;").atomics_end_loops);
  EXPECT_TRUE(facts("out[atomic_inc(n)] = 1;").has_one_counter);
  EXPECT_FALSE(facts("out[atomic_inc(n)] = 1; out[atomic_inc(n + 1)] = 2;").has_one_counter);
}

TEST(Source, PaddingBehindACastAtAnOffsetMayBeValues) {
  const KernelFacts facts = facts_of(R"(
    typedef struct { char tag; int value; } Entry;
    __kernel void k(__global uchar* a, __global uchar* b) {
      ((__global Entry*)a)->value = ((__global Entry*)(b + 4))->value;
    })");
  EXPECT_FALSE(facts.parameters[0].element.incomplete);
  EXPECT_TRUE(facts.parameters[1].element.incomplete);
}

TEST(Source, ListsTheProgramVariablesThatAKernelUses) {
  const auto variables =
      facts_of("int unused, calls; __kernel void k(__global int* n) { *n = calls++; }", "2.0")
          .variables;
  ASSERT_EQ(variables.size(), 1);
  EXPECT_EQ(variables[0].name, "calls");
  EXPECT_EQ(variables[0].bytes, 4);
}

TEST(Source, NamesWhatCannotBeReplayed) {
  EXPECT_EQ(facts_of("__kernel void k(__global int* n) { static int calls; *n = calls++; }", "2.0")
                .obstacle,
            Skip::program_variables);
  EXPECT_EQ(facts_of("__kernel void k(read_only pipe int in) {}", "2.0").obstacle, Skip::pipe);
  EXPECT_EQ(facts_of("__kernel void k(queue_t queue) {}", "2.0").obstacle, Skip::device_enqueue);
}

TEST(Source, AMissingHeaderGivesNoTree) {
  const Parsed parsed =
      parse_kernel({"#include \"absent.h\"\n__kernel void k() {}", ""}, "k", reading_device());
  EXPECT_FALSE(parsed.syntax);
  EXPECT_TRUE(contains(parsed.problem, "absent.h"));
}

TEST(Source, RewrittenKernelsStillCompile) {
  const Unit unit{R"(
    #define AT(p, i) (p)[(i) * 2]
    typedef struct __attribute__((packed)) { char tag; float4 at; } Packed;
    __constant float table[2] = {1.0f / 3, 2};
    __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void other() {
      #pragma unroll
      for (int i = 0; i < 2; ++i) {}
    }
    __kernel void k(__global float4* v, __global Packed* p, __local int* l, __global double* d, int n) {
      __local float tile[4][4];
      float cosine, spare[3];
      int i = 0;
      AT(v, 1).xy *= (float2)(0.5f) * table[n];
      v[i++] += dot(p->at, (float4)(1.0f)) + sincos(spare[n], &cosine);
      switch (n) { case 1 + 1: return; default: l[n / i] %= n; }
      vstore3(v->xyz / n, 1, tile[1]);
      d[0] = mad(d[1], 2.0, convert_int4(*v).x / (int2)(n).y) + mul24(n, i) + lgamma_r(cosine, &i);
      barrier(CLK_LOCAL_MEM_FENCE);
    })",
                  "-cl-std=CL1.2"};
  const Syntax expanded = parse(expand_macros(unit, reading_device()).value_or(Unit{}));
  const Unit noisy = add_noise(expanded, {});
  EXPECT_EQ(parse_kernel(noisy, "k", reading_device()).problem, "");
}

TEST(Source, NoiseCompilesAroundEveryKindOfOperation) {
  const Unit unit{R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    __kernel void k(__global float4* v, __global double* d, __global half3* h, __global int4* n) {
      float4 whole, x = v[0];
      int4 exponent, sign;
      for (int i = 0; i < 4; ++i) x = mad(v[i], x, x) - (x * 2 + v[1] * v[2] / v[3].x);
      x.xy += x.zw - 1, x *= d[0] > 1 ? 2.0f : 3.0f, v[n->x++].w *= d[1] * x.y;
      x = pown(x, *n) + pow(x, x) + mix(x, x, 0.5f) + cross(x, x) + normalize(x) + asinh(x);
      v[1] = select(ldexp(x, 3), frexp(x, &exponent) + fract(x, &whole), isnan(x) || x < whole);
      d[2] += dot((double2)(d[0]), (double2)(x.x)) + smoothstep(0.0, 1.0, d[1]) * pown(d[3], 2);
      h[0] = fma(h[1], h[2], h[0]) * tanh(h[1]) / h[2] + mix(h[0], h[1], h[2]) + dot(h[0], h[1]);
      n->xyz = convert_int3(isfinite(h[0]) & (h[1] >= h[2])) + ilogb(x.xyz) + isinf(d[0]);
    })",
                  "-cl-std=CL1.2"};
  const Device device{.extensions = "cl_khr_fp16 cl_khr_fp64"};
  const Parsed expanded = parse_kernel(expand_macros(unit, device).value_or(Unit{}), "k", device);
  ASSERT_EQ(expanded.problem, "");
  for (const MathRules rules : {MathRules{}, MathRules{true, true, true}})
    EXPECT_EQ(parse_kernel(add_noise(*expanded.syntax, rules), "k", device).problem, "");
}

TEST(Source, KnowsWhichBuffersMustBeExact) {
  const std::vector<std::pair<std::string, bool>> rows{
      {"a[0] = nextafter(x, 0);", true},
      {"a[0] = copysign(fmod(x, 3), ldexp(x, n));", true},
      {"a[0] = n;", true},
      {"a[0] = floor(x * 0.3f);", true},
      {"a[0] = pick(x, 1);", true},
      {"a[0] = fabs(x); a[1] = x * x;", true},
      {"a[(int)(x * 0.3f)] = x;", true},
      {"a[0] = x * x;", false},
      {"a[0] = fmax(x * x, 0); a[1] = 0; a[2] = x;", false},
      {"float sum = n; sum += x; a[0] = sum;", false},
      {"a[0] = pick(sqrt(x), 1);", false},
      {"put(a + 1, x / 3);", false},
      {"SET(a[0], SQUARE(x));", false},
      {"float t[2]; sincos(x, &t[1]); vstore2(vload2(0, t), 0, a);", false},
      {"__global float* p = a; p[1] -= x;", false},
  };
  for (const auto& [body, is_exact] : rows) {
    const KernelFacts facts = facts_of(cat(R"(#define SET(to, value) to = value
      #define SQUARE(v) ((v) * (v))
      float pick(float u, float v) { return fmin(u, v); }
      void put(__global float* to, float value) { *to = value; }
      __kernel void k(__global float* a, __global float* b, float x, int n) { b[0] = exp(x) + x; )",
                                           body, '}'));
    EXPECT_EQ(facts.parameters[0].is_exact, is_exact) << body;
    EXPECT_FALSE(facts.parameters[1].is_exact) << body;
  }
}

TEST(Options, AreSplitAsDriversDo) {
  EXPECT_EQ(join(split_options(R"(-D A=1  -I"/a b/c" -I d -DB="x y" -DC="z" -w)"), "|"),
            R"(-DA=1|-I/a b/c|-Id|-DB=x y|-DC="z"|-w)");
  EXPECT_EQ(join(split_options(R"(-DS=\"ab\" -DSUM=1\ +\ 2)"), "|"), R"(-DS="ab"|-DSUM=1 + 2)");
  const std::string_view quoted = R"(-DN="4" -DS=\"ab\")";
  EXPECT_EQ(join(split_options(quoted, Quotes::group), "|"), R"(-DN=4|-DS="ab")");
  EXPECT_EQ(join(split_options(quoted, Quotes::vanish), "|"), "-DN=4|-DS=ab");
}

TEST(Options, VendorsOwnAreDropped) {
  const Program program{.units = {{"text", "-cl-nv-verbose -D N=4 -cl-mad-enable -O3 -Werror"}}};
  const Unit unit = portable_program(program, reading_device())->units[0];
  EXPECT_EQ(unit.options, "-cl-mad-enable -cl-std=CL1.2");
  EXPECT_TRUE(unit.source.starts_with("#define N 4\n#line 1"));
}

TEST(Options, TheDevicesVersionIsThePrimarys) {
  const Program program{
      .units = {{"#if __OPENCL_VERSION__ > 120\n#error\n#endif\n__kernel void k() {}"}}};
  const auto problem_on = [&](const char* version) {
    return parse_kernel(portable_program(program, {.version = version})->units[0], "k",
                        reading_device())
        .problem;
  };
  EXPECT_EQ(problem_on("OpenCL 1.2 CUDA"), "");
  EXPECT_NE(problem_on("OpenCL 2.1 "), "");
}

TEST(Options, OnNvidiaTheDevicesVersionFollowsTheLanguageVersion) {
  const auto source_on = [](const char* platform, const char* options) {
    return portable_program({.units = {{"__OPENCL_VERSION__", options}}},
                            {.platform = platform, .version = "OpenCL 3.0 "})
        ->units[0]
        .source;
  };
  EXPECT_TRUE(contains(source_on("NVIDIA CUDA", "-cl-std=CL1.2"), "__OPENCL_VERSION__ 120"));
  EXPECT_TRUE(contains(source_on("NVIDIA CUDA", ""), "__OPENCL_VERSION__ 300"));
  EXPECT_TRUE(contains(source_on("rusticl", "-cl-std=CL1.2"), "__OPENCL_VERSION__ 300"));
}

}  // namespace
}  // namespace clshadow
