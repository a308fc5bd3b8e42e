// The engine on small kernels, with no driver. Each fault stands beside its mended form.

#include "shadow/execute/engine.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

using Seen = Sighting::Kind;

constexpr const char* kEngineFeatures =
    "cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_subgroup_shuffle cl_khr_subgroup_ballot "
    "cl_khr_global_int32_base_atomics";

// The body sees `g` (256 integers that count from 0), `out` (256 zeros), `l` (64 in local memory),
// `i` and `me`, in four groups of 64. It starts on line 1.
EngineJob job_for(const std::string& body, const std::string& helpers = "") {
  std::vector<int> counting(256);
  std::iota(counting.begin(), counting.end(), 0);
  const auto buffer = [](uint32_t allocation) {
    return Argument{.kind = Argument::Kind::memory, .allocation = allocation, .size = 1024};
  };
  const std::string source = cat(
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n",
      helpers,
      "\nkernel void k(global int* g, global int* out, local int* l) {\n"
      "const int i = get_global_id(0), me = get_local_id(0);\n",
      main_file_marker(), body, "\n}");
  return {{.kernel = "k",
           .program = program_of({source, "-cl-std=CL2.0"}),
           .primary = std::make_shared<Device>(),
           .range = {.global = {256, 1, 1}, .local = {64, 1, 1}},
           .arguments = {buffer(0), buffer(1), {.kind = Argument::Kind::local, .size = 256}},
           .allocations = {{Blob(std::string(reinterpret_cast<char*>(counting.data()), 1024))},
                           {Blob(std::string(1024, '\0'))}}},
          kEngineFeatures,
          {.wants_output = true, .budget = 100, .patience = 100}};
}

EngineReport audit_job(const EngineJob& job) {
  static Engine engine({});
  return engine.run(job, Seconds(100));
}

int output_at(const EngineReport& report, size_t index) {
  return report.after.empty() ? INT32_MIN : load<int>(report.after[1].data() + 4 * index);
}

struct FaultAndMend {
  Seen kind;
  const char* faulty;
  const char* mended;
};

void expect_found_and_mended(std::initializer_list<FaultAndMend> rows) {
  for (const auto& [kind, faulty, mended] : rows) {
    const EngineReport found = audit_job(job_for(faulty));
    EXPECT_GT(std::ranges::count(found.sightings, kind, &Sighting::kind), 0)
        << faulty << ": " << found.gap;
    const EngineReport silent = audit_job(job_for(mended));
    EXPECT_EQ(silent.groups_covered, 4) << mended << ": " << silent.gap;
    EXPECT_TRUE(silent.sightings.empty()) << mended;
  }
}

TEST(Engine, FindsRaces) {
  expect_found_and_mended({
      {Seen::race, "l[me] = i; out[i] = l[me ^ 1];", "l[me] = i; SYNC; out[i] = l[me ^ 1];"},
      {Seen::race, "out[me] = i;", "out[me] = me;"},
      {Seen::race, "out[i] = i; SYNC; g[i] = out[i ^ 1];",
       "out[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); g[i] = out[i ^ 1];"},
      {Seen::race, "out[i] = g[i - me]; SYNC; if (me == 0) g[i] = -1;",
       "out[i] = g[i - me]; barrier(CLK_GLOBAL_MEM_FENCE); if (me == 0) g[i] = -1;"},
      {Seen::race, "out[i] = g[i]; SYNC; g[i ^ 1] = -1;",
       "l[me] = g[i] + 1; SYNC; g[i ^ 1] = -l[me];"},
      {Seen::race, "((global int2*)out)[i / 2] = (int2)(i);",
       "global int2* p = (global int2*)out + i / 2; if (i & 1) p->y = i; else p->x = i;"},
      {Seen::race, "if (i < 64) vstore4((int4)(i), 0, out + 3 * i);",
       "if (i < 64) vstore3((int3)(i), i, out);"},
      {Seen::race, "fract(i + 0.5f, (global float*)out);",
       "fract(i + 0.5f, (global float*)out + i);"},
      {Seen::race, "typedef struct { int a, b; } P; P p = {i, i}; ((global P*)out)[i / 4] = p;",
       "typedef struct { int a, b; } P; P p = {i / 4, 7}; ((global P*)out)[i / 4] = p;"},
      {Seen::race, "atomic_inc(out); g[i] = *out;", "atomic_inc(out); g[i] = out[1];"},
      {Seen::race, "if (i == 0) *out = 0; atomic_inc(out);",
       "if (me == 0) *l = 0; SYNC; atomic_inc(l);"},
      {Seen::race, "local int m[64]; local int* p = i & 64 ? l : m; p[me] = i; out[i] = p[0];",
       "local int m[64]; local int* p = i & 64 ? l : m; p[me] = i; SYNC; out[i] = p[0];"},
      {Seen::race,
       "event_t e = async_work_group_copy(l, g, 64, 0); out[i] = l[me]; wait_group_events(1, &e);",
       "event_t e = async_work_group_copy(l, g, 64, 0); wait_group_events(1, &e); out[i] = l[me];"},
      {Seen::race, "l[me] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[i] = l[me ^ 32];",
       "l[me] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[i] = l[me ^ 1];"},
  });
}

TEST(Engine, FollowsLocksAndHandOvers) {
  expect_found_and_mended({
      {Seen::race, "while (atomic_cmpxchg(out, 0, 1)) {} atomic_xchg(out, 0); out[1] += i;",
       "while (atomic_cmpxchg(out, 0, 1)) {} out[1] += i; atomic_xchg(out, 0);"},
      {Seen::race, "while (atomic_xchg(out + (i & 1), 1)) {} out[2] += i; out[i & 1] = 0;",
       "while (atomic_xchg(out + (i & 1), 1)) {} out[2 + (i & 1)] += i; out[i & 1] = 0;"},
      {Seen::race, "const int t = atomic_inc(out); g[i] = -i; if (t == 255) out[1] = g[3];",
       "g[i] = -i; mem_fence(CLK_GLOBAL_MEM_FENCE); if (atomic_inc(out) == 255) out[1] = g[3];"},
      // The first group waits for the last.
      {Seen::race,
       "if (i == 255) { atomic_inc(out); g[0] = 9; }\n"
       "if (i == 0) { while (*(volatile global int*)out == 0) {} out[1] = g[0]; }",
       "if (i == 255) { g[0] = 9; atomic_inc(out); }\n"
       "if (i == 0) { while (*(volatile global int*)out == 0) {} out[1] = g[0]; }"},
  });
}

TEST(Engine, FindsBadAccesses) {
  expect_found_and_mended({
      {Seen::outside, "out[i] = g[i - 1];", "out[i] = (g - 1)[i + 1];"},
      {Seen::outside, "local int a[64], b[64]; a[me + 1] = b[me] = i;",
       "local int a[64]; a[me] = i;"},
      {Seen::outside, "int a[4] = {0}, b[4] = {0}; int* p[2] = {a, b}; out[i] = p[i & 1][i % 5];",
       "int a[4] = {0}, b[4] = {0}; int* p[2] = {a, b}; out[i] = p[i & 1][i % 4];"},
      {Seen::outside, "constant int t[3] = {1, 2, 3}; out[i] = t[i & 3];",
       "constant int t[3] = {1, 2, 3}; out[i] = t[i % 3];"},
      {Seen::outside_member, "struct { int a[2], b; } s = {0}; out[i] = s.a[i % 3];",
       "int a[2][2] = {0}; out[i] = a[0][i % 3];"},
      {Seen::null_pointer, "global int* p = i == 9 ? 0 : out; p[i] = 1;",
       "global int* p = i == 9 ? 0 : out; if (p) p[i] = 1;"},
      {Seen::unset_pointer, "global int* p; if (i) p = out; p[i] = 1;",
       "global int* p; if (i) p = out; if (i) p[i] = 1;"},
      {Seen::misaligned, "out[i] = ((global int4*)(g + 1))->x + ((global int4*)(g + 1))[1].s0;",
       "out[i] = vload4(1, g + 1).x;"},
      {Seen::constant_write, "constant int t[1] = {1}; *(global int*)(ulong)t = 2;",
       "*(global int*)(ulong)out = 2;"},
  });
}

TEST(Engine, FindsDivergence) {
  expect_found_and_mended({
      {Seen::divergence, "if (i == 200) return; SYNC;", "if (i >= 192) return; SYNC;"},
      {Seen::divergence, "if (me) SYNC; else SYNC;", "if (i < 64) SYNC; else SYNC;"},
      {Seen::divergence, "if (me) out[i] = work_group_reduce_add(i);",
       "out[i] = work_group_reduce_add(i);"},
      {Seen::divergence, "if (me & 1) out[i] = sub_group_reduce_add(i);",
       "if (me < 32) out[i] = sub_group_reduce_add(i);"},
      {Seen::divergent_arguments,
       "event_t e = async_work_group_copy(l, g + me, 8, 0); wait_group_events(1, &e);",
       "event_t e = async_work_group_copy(l, g + i / 64, 8, 0); wait_group_events(1, &e);"},
      {Seen::unawaited_copy, "async_work_group_copy(l, g, 8, 0);", "prefetch(g, 8);"},
  });
}

TEST(Engine, NotesValuesThatAreLeftOpen) {
  expect_found_and_mended({
      {Seen::unset, "int x; if (i) x = 1; out[i] = x;", "int x; if (i) x = 1; if (i) out[i] = x;"},
      {Seen::unset, "int4 v; v.xy = 1; out[i] = v.z;", "int4 v; v.xy = 1; out[i] = v.y;"},
      {Seen::unset, "if (me) l[me] = 1; SYNC; out[i] = l[0];",
       "if (me) l[me] = 1; SYNC; out[i] = l[1];"},
      {Seen::unset, "struct S { int a, b; } s, t; s.a = 1; t = s; out[i] = t.b;",
       "struct S { int a, b; } s, t; s.a = 1; t = s; out[i] = t.a;"},
      {Seen::division, "out[i] = 7 / g[i];", "out[i] = 7 / (g[i] + 1);"},
      {Seen::conversion, "out[i] = g[i] * 1e9f;", "out[i] = convert_int_sat(g[i] * 1e9f);"},
      {Seen::narrow_multiply, "out[i] = mul24(i << 20, 3);", "out[i] = mul24(i << 10, 3);"},
      {Seen::overflow, "out[i] = g[i] * 100000000 / 7;", "out[i] = (g[i] * 100000000 + 1) & 255;"},
  });
}

TEST(Engine, GivesOpenValuesOtherBitsOnlyAtTheChosenSite) {
  EngineJob job = job_for("int a, b;\nif (i) out[0] = a;\nelse out[1] = b;");
  const EngineReport first = audit_job(job);
  ASSERT_EQ(first.sightings.size(), 2);
  const Sighting& of_b = first.sightings[first.sightings[0].variable->name == "b" ? 0 : 1];
  EXPECT_EQ(of_b.step.places.at(0).line, 3);
  job.options.poison = {1, {of_b.site}};
  const EngineReport poisoned = audit_job(job);
  EXPECT_EQ(std::pair(output_at(poisoned, 0), output_at(poisoned, 1)), std::pair(0, -1));
}

TEST(Engine, ComputesAsTheSpecificationSays) {
  for (const auto& [expression, expected] : std::initializer_list<std::pair<const char*, int>>{
           {"work_group_scan_exclusive_add(me)", 10},
           {"sub_group_shuffle_xor(i, 3) + sub_group_ballot(me & 1).x % 1000", 6 + 530},
           {"sub_group_reduce_max(-i) + get_num_sub_groups()", 2},
           {"convert_uchar_sat(i * 100) + convert_int_rtn(i * -0.5f)", 252},
           {"as_int(convert_float_rtz(0x7fffff00 + 50 * i))", 0x4effffff},
           {"as_short((half)i / (half)3)", 0x3eab},
           {"mul_hi(i << 28, 32) + rotate(i, 31) + mad_sat(i, INT_MAX, -9)",
            -2147483648 + 2147483647 + 12},
           {"(int)(1000 * sinpi(i / 6.0)) + (int)length((float2)(3 * i, 4 * i))", 499 + 25},
           {"(to_global(g) == g) + (to_local(g) == 0) + isless((float2)(i), (float2)(9)).x", 1}})
    EXPECT_EQ(output_at(audit_job(job_for(cat("out[i] = ", expression, ';'))), 5), expected)
        << expression;
  EXPECT_EQ(
      audit_job(
          job_for(R"(if (i == 3) printf("%s %v2hlf|%4x%%\n", "at", (float2)(i, 0.5f), 255);)"))
          .printed,
      "at 3.000000,0.500000|  ff%\n");
}

TEST(Engine, NamesTheLastWriter) {
  EngineJob job = job_for("if (i != 5)\nout[255 - i] = 0;");
  job.options.watched = {{1, 4}, {1, 1000}};
  const EngineReport report = audit_job(job);
  ASSERT_TRUE(report.writers.at(0) && !report.writers.at(1));
  EXPECT_EQ(report.writers[0]->who, (WorkItem{3, 62}));
  EXPECT_EQ(report.writers[0]->places.at(0).line, 2);
}

TEST(Engine, WhatItCannotCheckIsNotCovered) {
  EngineJob endless = job_for("while (i == 70 && g[0] == 0) {}");
  endless.options.patience = 0.1;
  const EngineReport stuck = audit_job(endless);
  EXPECT_TRUE(stuck.never_ended && stuck.groups_covered < 4 && contains(stuck.gap, "did not end"));
  EXPECT_TRUE(contains(audit_job(job_for("while (atomic_or(out, 0) == 0) {}")).gap, "wait for"));
  const EngineReport unknown = audit_job(job_for("out[i] = amd_lerp(i);", "int amd_lerp(int);"));
  EXPECT_EQ(unknown.groups_covered, 0);
  EXPECT_TRUE(contains(unknown.gap, "`amd_lerp`"));
  EXPECT_TRUE(contains(
      audit_job(job_for("out[i] = f(i);", "int f(int n) { return n ? f(n - 1) : 0; }")).gap,
      "calls itself"));
}

}  // namespace
}  // namespace clshadow
