// The layer's copies of headers, and the preprocessor's choice among them.

#include "layer/sources/headers.h"

#include <gtest/gtest.h>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/replay/headers.h"
#include "shadow/source/parse/parser.h"
#include "shadow/source/parse/source_lines.h"
#include "shadow/source/portable.h"
#include "shadow/system/own_programs.h"

namespace clshadow {
namespace {

std::shared_ptr<const Program> spliced(const Unit& unit) {
  static Engine engine({});
  Launch launch{.program = seal({.units = {unit}}), .primary = std::make_shared<Device>()};
  splice_headers(launch, engine, Seconds(60));
  return launch.program;
}

// The place of the kernel `k`, or the first error.
std::string kernel_in(const Program& program, const std::string& prelude = "") {
  const Unit unit = with_prelude(*portable_program(program, {}), prelude)->units[0];
  const Parsed parsed = parse_kernel(unit, "k", {});
  return parsed.syntax ? parsed.syntax->kernel().place.text() : parsed.problem;
}

TEST(Headers, AreChosenByMacrosThatBranchesDefine) {
  const Unit unit{"#ifdef X\n#define H \"a.h\"\n#else\n#define H \"b.h\"\n#endif\n#include H\n",
                  "-DX"};
  const EmbeddedHeaders headers{{"a.h", "\n__kernel void k() {}"}, {"b.h", "#error"}};
  EXPECT_EQ(kernel_in(*spliced(with_headers(unit, headers))), "a.h:2");
}

TEST(Headers, AreReadAgainWithOtherMacros) {
  const Unit unit{
      "#define H \"a.h\"\n#include \"any.h\"\n#undef H\n#define H \"b.h\"\n#include \"any.h\"\n"
      "__kernel void k(first a, second b) {}"};
  const EmbeddedHeaders headers{
      {"any.h", "#include H"}, {"a.h", "typedef int first;"}, {"b.h", "typedef int second;"}};
  EXPECT_EQ(kernel_in(*spliced(with_headers(unit, headers))), "line 6");
}

TEST(Headers, AreTestedFor) {
  const Unit unit{R"(#if !__has_include( "a.h" ) || __has_include("absent.h")
    #error
    #endif
    __kernel void k() {})"};
  EXPECT_EQ(kernel_in(*spliced(with_headers(unit, {{"a.h", ""}}))), "line 4");
}

TEST(Headers, KeepLineNumbersAndSurviveCycles) {
  const EmbeddedHeaders headers{
      {"a.h", "#ifndef A\n#define A\n#include \"b.h\"\n#endif\n"},
      {"b.h", "#pragma once\n#include \"a.h\"\nstruct whole { int n; };\n"},
      {"unused.h", "#error\n"}};
  const Unit unit{
      "#if 0\r\n#include \"unused.h\"\r\n#endif\r\n#include HEADER /* two\nlines */\n"
      "#include \\\n\"b.h\"\n__kernel void k(struct whole n) {}\n",
      R"(-DHEADER=\"a.h\")"};
  const auto program = spliced(with_headers(unit, headers));
  EXPECT_EQ(kernel_in(*program), "line 8");
  EXPECT_EQ(own_source_lines(program->units[0].source, 8, 8).at(0).second,
            "__kernel void k(struct whole n) {}");
}

TEST(Headers, AreThereForAnotherVendorsCompiler) {
  const Unit unit{
      "#ifdef __NV_CL_C_VERSION\n#include \"a.h\"\n#else\n#include \"b.h\"\n#endif\n__kernel void "
      "k(T n) {}"};
  const auto program =
      spliced(with_headers(unit, {{"a.h", "\n\ntypedef int T;"}, {"b.h", "typedef long T;"}}));
  EXPECT_EQ(kernel_in(*program), "line 6");
  EXPECT_EQ(kernel_in(*program, "#define __NV_CL_C_VERSION 1"), "line 6");
}

TEST(Headers, AreAsTheyWereAtTheBuild) {
  const fs::path folder = make_unique_folder(testing::TempDir() + "clshadow-headers-").value_or("");
  fs::create_directory(folder / "süb dir");
  write_file_atomically(folder / "süb dir/a.h",
                        "\xef\xbb\xbf#include \"../b.h\"\n__kernel void k(T n) {}");
  write_file_atomically(folder / "b.h", "#include TEXT(PLACE/c.h)");
  write_file_atomically(folder / "c.h", "typedef int T;");
  write_file_atomically(folder / "secret.h", "");
  const Unit unit =
      with_headers({"#define AS(x) #x\n#define TEXT(x) AS(x)\n#include <süb dir/a.h>\n",
                    cat("-I ", folder.string(), " -DPLACE=", folder.string())},
                   {});
  fs::remove_all(folder);
  EXPECT_EQ(unit.headers.size(), 3);
  EXPECT_EQ(kernel_in(*spliced(unit)), "a.h:2");
}

TEST(Headers, AreFoundInACaptureFromWindows) {
  const Unit unit{"#include \"a.h\"\n#include \"C:/b.h\"\n__kernel void k(A a, B b) {}",
                  "-I inc\\cl",
                  "D:/work/",
                  {{"D:/work/inc/cl/a.h", "typedef int A;"}, {"C:/b.h", "typedef int B;"}}};
  EXPECT_EQ(kernel_in(*spliced(unit)), "line 3");
}

}  // namespace
}  // namespace clshadow
