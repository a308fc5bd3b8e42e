#include "shadow/replay/kernel_model.h"

#include <gtest/gtest.h>

#include "shadow/capture/digest.h"
#include "shadow/model/device_traits.h"
#include "shadow/model/text.h"
#include "shadow/source/parse/parser.h"

namespace clshadow {
namespace {

Device plain_shadow() { return {.extensions = "cl_khr_fp64 __opencl_c_fp64 __opencl_c_int64"}; }

// A launch of a kernel with one parameter.
Launch launch_on(Device primary, Unit unit, std::string kernel = "k") {
  return {.kernel = std::move(kernel),
          .program = seal({.units = {std::move(unit)}}),
          .primary = std::make_shared<Device>(std::move(primary)),
          .arguments = {{}}};
}

std::string element_on(const Device& primary, const Unit& unit) {
  const KernelModel model(launch_on(primary, unit), plain_shadow());
  return model.syntax() ? model.facts().parameters[0].element.name : model.problem();
}

TEST(PointerUses, ANoIsCertain) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"int x = sizeof p[0]; if (p) x++;", ""},
      {"int x = p[1] + *(p + 2) + vload4(0, p).x;", "r"},
      {"p[0] = 1; vstore4((int4)(0), 1, p);", "w"},
      {"__global int* q = p + 4; q++; *q = 1;", "w"},
      {"__global int* q; q = get_global_id(0) ? p : 0; *q = 1;", "w"},
      {"((__global int4*)p)[0].y = 1;", "w"},
      {"put(&p[3]);", "w"},
      {"SET(p[0]);", "rw"},
      {"p[0] += 1;", "rw"},
      {"p[0]++;", "rw"},
      {"atomic_inc(p);", "rw"},
      {"*(__global int*)(size_t)p = 1;", "rw"},
      {"struct { __global int* q; } s = {p}; *s.q = 1;", "rw"},
      {"__global int* all[1] = {p}; *all[0] = 1;", "rw"},
      {"*same(p) = 1;", "rw"},
  };
  for (const auto& [body, most] : rows) {
    const KernelModel model(
        launch_on({}, {cat("#define SET(x) x += 1\nvoid put(__global int* to) { *to = 1; }\n"
                           "__global int* same(__global int* q) { return q; }\n"
                           "__kernel void k(__global int* p) {",
                           body, '}')}),
        plain_shadow());
    ASSERT_TRUE(model.syntax()) << model.problem();
    const PointerUse use = model.facts().parameters[0].use;
    EXPECT_EQ(cat(use.may_read ? "r" : "", use.may_write ? "w" : ""), most) << body;
  }
}

TEST(Mirroring, MacrosAreThePrimarys) {
  const std::vector<std::tuple<std::string, std::string, Device, bool>> rows{
      {"defined(__opencl_c_fp64)", "3.0", {}, false},
      {"defined(__opencl_c_fp64)", "3.0", plain_shadow(), true},
      {"defined(__opencl_c_fp64)", "1.2", plain_shadow(), false},
      {"defined(__opencl_c_subgroups)", "3.0", {.extensions = "__opencl_c_subgroups"}, true},
      {"defined(cl_khr_fp16)", "1.2", {.extensions = "cl_khr_fp16"}, true},
      {"defined(cl_khr_fp16)", "1.2", {}, false},
      {"defined(__IMAGE_SUPPORT__)", "1.2", {}, false},
      {"defined(__IMAGE_SUPPORT__)", "1.2", {.has_images = true}, true},
      {"__EMBEDDED_PROFILE__", "1.2", {.extensions = cat(trait::kEmbeddedProfile)}, true},
      {"__OPENCL_C_VERSION__ == 310 && CL_VERSION_3_1 == 310", "3.1", {}, true},
  };
  for (const auto& [test, version, primary, holds] : rows) {
    const Unit unit{cat("#if ", test, "\ntypedef short T;\n#else\ntypedef int T;\n#endif\n",
                        "__kernel void k(__global T* out) {}"),
                    "-cl-std=CL" + version};
    EXPECT_EQ(element_on(primary, unit), holds ? "short" : "int") << test << ' ' << version;
  }
}

TEST(Mirroring, AKernelBesideHalfOnesNeedsNoHalf) {
  const Unit unit{R"(#ifdef cl_khr_fp16
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    __kernel void halves(__global half* out) { *out += 1; }
    #define STEP 2
    #else
    #define STEP 1
    #endif
    __kernel void plain(__global int* out) { *out += 1; }
    __kernel void stepped(__global int* out) { *out += STEP; })"};
  const auto needs_half = [&](const char* kernel) {
    const KernelModel model(launch_on({.extensions = "cl_khr_fp16"}, unit, kernel), plain_shadow());
    EXPECT_EQ(model.problem(), "");
    return contains(model.portable()->units[0].source, "#define cl_khr_fp16");
  };
  EXPECT_FALSE(needs_half("plain"));
  EXPECT_TRUE(needs_half("halves"));
  EXPECT_TRUE(needs_half("stepped"));
}

TEST(Mirroring, QuotesInOptionsMakeAStringOnlyWhereOneIsNeeded) {
  const auto element = [](const char* body, const char* options) {
    return element_on({}, {cat("__kernel void k(__global int* out) {", body, '}'), options});
  };
  EXPECT_EQ(element("int a[N == 4 ? 1 : -1];", R"(-DN="4")"), "int");
  EXPECT_EQ(element("int a[sizeof(T) == 2 ? 1 : -1];", R"(-D T="short")"), "int");
  EXPECT_EQ(element("printf(TEXT);", R"(-DTEXT="hello")"), "int");
}

TEST(Mirroring, ASamplerIsReadWhateverSpellsIt) {
  const auto filters = [](const char* source, const char* options) {
    const KernelModel model(launch_on({}, {source, options}), plain_shadow());
    EXPECT_EQ(model.problem(), "");
    return model.facts().filters_linearly;
  };
  const char* outside = R"(#define PASTE(a, b) a##b
    #define FILTER(kind) PASTE(CLK_FILTER_, kind)
    __constant sampler_t unused = CLK_FILTER_LINEAR, s = CLK_ADDRESS_CLAMP | FILTER(KIND);
    __kernel void k(read_only image2d_t in) { read_imagef(in, s, (float2)(1)); })";
  const char* inside = R"(__kernel void k(read_only image2d_t in) {
      const sampler_t s = CLK_ADDRESS_CLAMP | F;
      read_imagef(in, s, (float2)(1));
    })";
  EXPECT_TRUE(filters(outside, "-DKIND=LINEAR"));
  EXPECT_FALSE(filters(outside, "-DKIND=NEAREST"));
  EXPECT_TRUE(filters(inside, "-DF=CLK_FILTER_LINEAR"));
  EXPECT_FALSE(filters(inside, "-DF=CLK_FILTER_NEAREST"));
}

TEST(Mirroring, WhatNoShadowImitatesIsSkippedByName) {
  const Device narrow{.address_bits = 32};
  const Device big_endian{.extensions = cat(trait::kBigEndian)};
  const Device embedded{.extensions = cat(trait::kEmbeddedProfile)};
  const Device truncating{.extensions = cat(trait::kReducedFloat)};
  const Device odd_half{.extensions = cat("cl_khr_fp16 ", trait::kReducedHalf)};
  const std::vector<std::tuple<Device, const char*, std::string_view>> rows{
      {narrow, "int i = get_global_id(0); out[i] = vload2(i, out).x * 3;", ""},
      {narrow, "out[0] = get_global_id(0) * 2654435761u >> 16;", "address-bits"},
      {narrow, "size_t i = get_global_id(0); out[i] = i - 1;", "address-bits"},
      {narrow, "out[0] = sizeof(out);", "address-bits"},
      {plain_shadow(), "out[0] = sizeof(out);", ""},
      {big_endian, "out[0] = 1;", "byte-order"},
      {embedded, "out[0] *= 3;", ""},
      {truncating, "out[0] *= 3;", "embedded-profile"},
      {truncating, "out[0] = out[1];", ""},
      {odd_half, "half h = out[0]; out[0] = h * h;", "half-support"},
      {odd_half, "out[0] *= 3;", ""},
  };
  for (const auto& [primary, body, reason] : rows) {
    const Unit unit{cat("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n",
                        "__kernel void k(__global float* out) {", body, '}')};
    const KernelModel model(launch_on(primary, unit), plain_shadow());
    EXPECT_EQ(model.problem(), "") << body;
    const std::optional<Skip> obstacle = model.facts().obstacle;
    EXPECT_EQ(obstacle ? skip_text(*obstacle).name : "", reason) << body;
  }
}

TEST(KernelModel, TheKernelsOfAProgramShareOneParse) {
  constexpr int kKernels = 40;
  std::string source;
  for (int i = 0; i < kKernels; ++i)
    source += cat("__kernel void k", i, "(__global float* out) { *out *= ", i, "; }\n");
  Launch launch = launch_on(plain_shadow(), {source});
  const uint64_t before = units_parsed();
  SharedProgram portable;
  for (int i = 0; i < kKernels; ++i) {
    launch.kernel = cat('k', i);
    KernelModel model(launch, plain_shadow());
    ASSERT_TRUE(model.expanded());
    EXPECT_EQ(model.expanded()->kernel().place.line, i + 1);
    if (!portable) portable = model.portable();
    EXPECT_EQ(model.portable(), portable);
  }
  // One as written, and one with its macros expanded.
  EXPECT_EQ(units_parsed() - before, 2);
}

}  // namespace
}  // namespace clshadow
