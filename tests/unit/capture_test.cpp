#include <gtest/gtest.h>

#include "shadow/capture/capture_file.h"
#include "shadow/capture/digest.h"
#include "shadow/capture/tagged.h"
#include "shadow/compare/number.h"
#include "shadow/model/text.h"
#include "shadow/report/records.h"

namespace clshadow {
namespace {

constexpr uint64_t kSizeLimit = 1 << 20;

Capture small_capture() {
  return {.launch = {.kernel = "k",
                     .program = seal({.units = {{"source", "-w"}}}),
                     .primary = std::make_shared<Device>(),
                     .arguments = {{.kind = Argument::Kind::memory, .size = 4}},
                     .allocations = {{.before = Blob("abcd")}}},
          .outcome = {.status = Outcome::Status::completed, .after = {Blob("efgh")}}};
}

std::string refusal(std::string_view file, uint64_t limit = kSizeLimit) {
  try {
    decode_capture(file, limit);
    return "";
  } catch (const DecodeError& error) {
    return error.what();
  }
}

// This file must open in every later release. Never make it again.
TEST(Capture, Version1Opens) {
  const Capture capture = read_capture(TEST_DATA "/version-1.clcap", kSizeLimit);
  EXPECT_EQ(capture.launch.kernel, "place");
  EXPECT_EQ(capture.launch.primary->platform, "rusticl");
  EXPECT_TRUE(contains(capture.launch.program->units.at(0).source, "__local Ray ray;"));
  EXPECT_EQ(load<int32_t>(capture.launch.allocations.at(0).before.data()), -1);
  EXPECT_EQ(load<float>(capture.outcome.after.at(0).data()), 0.6F);
  EXPECT_TRUE(capture.outcome.repeated);
}

// So must this, which has every field that format 2 began with.
TEST(Capture, Version2Opens) {
  const Capture capture = read_capture(TEST_DATA "/version-2.clcap", kSizeLimit);
  const Launch& launch = capture.launch;
  EXPECT_EQ(cat(capture.process.name, launch.number, launch.kernel), "app7k");
  EXPECT_EQ(launch.program->units.at(0).folder, "C:/");
  EXPECT_EQ(launch.program->units.at(0).headers.at(0).text, "header");
  EXPECT_EQ(launch.range.global, (Triple{6, 4, 2}));
  EXPECT_EQ(launch.allocations.at(0).address, 0xffff800000001000);
  EXPECT_EQ(launch.allocations.at(1).variable, "count");
  EXPECT_EQ(
      cat(launch.sub_group_width, launch.lacks_memory ? '+' : '-', launch.series, launch.turn),
      "16+35");
  EXPECT_EQ(cat(launch.allocations[1].before.view(), capture.outcome.after.at(0).view()),
            "abcdefgh");
}

TEST(Capture, AFieldOfALaterReleaseIsPassedOver) {
  const Program program{.units = {{"source", "-w"}}, .spirv = "module"};
  // Field 99 as a number, and field 100 as bytes.
  const Program read =
      decode_tagged_program("\x98\x06\x01" + encode_tagged(program) + "\xa2\x06\x02hi");
  EXPECT_EQ(encode(read), encode(program));
  EXPECT_THROW(decode_tagged_program("\x08\x01"), DecodeError);
}

TEST(Capture, EveryTruncationAndEveryAlteredByteIsRefused) {
  const std::string file = encode_capture(small_capture());
  EXPECT_EQ(refusal(file), "");
  for (size_t i = 0; i < file.size(); ++i) {
    std::string altered = file;
    altered[i] ^= 0x10;
    EXPECT_NE(refusal(altered), "") << i;
    EXPECT_NE(refusal(file.substr(0, i)), "") << i;
  }
}

TEST(Capture, RefusalsNameTheCause) {
  std::string file = encode_capture(small_capture());
  EXPECT_TRUE(contains(refusal(file, 10), "larger than the limit"));
  file[8] = 3;
  EXPECT_TRUE(contains(refusal(file), "newer"));
  Capture outside = small_capture();
  outside.launch.arguments[0].offset = UINT64_MAX - 1;
  EXPECT_TRUE(contains(refusal(encode_capture(outside)), "outside its allocation"));
}

TEST(Numbers, HoldEveryInteger) {
  const auto number = [](uint64_t bits) { return Number::of_integer(bits, false); };
  EXPECT_EQ(number(UINT64_MAX) - number(UINT64_MAX - 3), 3);
  EXPECT_LT(number(UINT64_MAX - 1), number(UINT64_MAX));
  EXPECT_EQ(number(UINT64_MAX).digits(), "18446744073709551615");
  EXPECT_EQ(Number::of_integer((uint64_t{1} << 63) + 1, true).digits(), "-9223372036854775807");
}

TEST(Names, MatchWildcardsAsWrittenOrDemangled) {
  EXPECT_TRUE(matches_pattern("x, b[a-m]u*_?", "blur_x"));
  EXPECT_FALSE(matches_pattern("b[!a-m]*,blur,*y", "blur_x"));
  EXPECT_EQ(demangled("_ZTSN4dpnp3addIfEE"), "dpnp::add<float>");
  EXPECT_TRUE(matches_pattern("dpnp::add*", "_ZTSN4dpnp3addIfEE"));
  EXPECT_EQ(demangled("_Zebra"), "_Zebra");
}

TEST(Records, SurviveTheirOwnJson) {
  const Finding finding{.kernel = "k",
                        .cause = Cause::data_race,
                        .lines = {3},
                        .buffers = {{.first = {{7, "a[7]", "nan", "18446744073709551615"}}}}};
  const std::string line = to_json_line(finding);
  EXPECT_TRUE(contains(line, R"("primary":"nan","shadow":18446744073709551615)"));
  EXPECT_FALSE(contains(line, "work_groups"));
  EXPECT_EQ(to_json_line(from_json_line(line).value_or(Note{})), line);
  EXPECT_THROW(from_json_line(line.substr(0, 50)), std::runtime_error);
}

}  // namespace
}  // namespace clshadow
