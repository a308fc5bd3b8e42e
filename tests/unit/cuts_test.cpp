#include "shadow/reproduce/cuts.h"

#include <gtest/gtest.h>

namespace clshadow {
namespace {

using Texts = std::vector<std::string>;

Texts texts_at(const std::string& source, int depth) {
  Texts texts;
  for (const Piece& piece : pieces_at(source, depth))
    texts.push_back(source.substr(piece.begin, piece.end - piece.begin));
  return texts;
}

TEST(Pieces, FollowBracesAndNotWhatIsQuoted) {
  const std::string function = "void f() { for (;;) { g(\"};\"); } /* } */ int a[] = {1}; }";
  const std::string source = "#define A \\\n {\ntypedef struct { int x; } S;\n" + function;
  EXPECT_EQ(texts_at(source, 0),
            (Texts{"#define A \\\n {", "typedef struct { int x; } S;", function}));
  EXPECT_EQ(texts_at(source, 1), (Texts{"int x;", "for (;;) { g(\"};\"); }", "int a[] = {1};"}));
}

TEST(Pieces, EndOnTextThatIsCutOffAnywhere) {
  const std::string source = "} ) void f() { '\\'' \"a\" /* b */ if (x) { y; } // c\n#if \\\n";
  for (size_t size = 0; size <= source.size(); ++size)
    for (int depth = 0; depth < 3; ++depth)
      for (const Piece& piece : pieces_at(source.substr(0, size), depth))
        EXPECT_TRUE(piece.begin < piece.end && piece.end <= size);
}

TEST(Cuts, KeepWhatTheKernelNamesIndirectly) {
  const std::string used =
      "#define N 4\ntypedef int T;\nconstant T table[N] = {1};\n"
      "__attribute__((noinline)) T get() { return table[0]; }\nkernel void k() { get(); }\n";
  const std::string unused = "#define M 2\ntypedef T U;\nU other() { return M; }\n";
  EXPECT_EQ(tidied(without_unused(used + unused, "k")), used);
}

TEST(Cuts, ResolveOneConditionalAtATime) {
  const std::string source = "#if A\n#ifdef B\nb\n#endif\n#else\nc\n#endif\nd";
  EXPECT_EQ(with_one_branch(source, 0), (Texts{"d\n", "c\nd\n", "#ifdef B\nb\n#endif\nd\n"}));
  EXPECT_EQ(with_one_branch(source, 1).back(), "#if A\nb\n#else\nc\n#endif\nd\n");
  EXPECT_TRUE(with_one_branch(source, 2).empty());
}

}  // namespace
}  // namespace clshadow
