#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shadow/compare/number.h"
#include "shadow/model/element_type.h"
#include "shadow/model/finding.h"

namespace clshadow {

struct ExpectedValue {
  uint64_t index = 0;
  Number value;
  double tolerance = 0;
  // What the application's device gave.
  Number recorded;
};

// One field or lane of every element of an argument, with the values to check in it.
struct Column {
  std::string argument;
  uint32_t allocation = 0;
  // Of the first element, in the allocation.
  uint64_t offset = 0;
  uint64_t stride = 0;
  uint64_t length = 0;
  Slot slot;
  // Atomics decide the order of the elements, so they are sorted before they are checked.
  bool sorted = false;
  std::vector<ExpectedValue> expected;
};

struct Expectation {
  std::vector<Column> columns;
  // Rounding may tip a rare value that no sample moved.
  bool allows_strays = false;

  [[nodiscard]] uint64_t count() const;
  // How many values may be off before the fault counts as shown.
  [[nodiscard]] uint64_t strays() const { return allows_strays ? count() / 20 : 0; }
};

struct TestCase {
  Capture capture;
  // For drivers other than the captured one: each unit's options, and the text to put before it.
  std::vector<Unit> portable_preludes;
  // The part of the launch to run, and the text that makes it act as in the whole.
  Range range;
  std::string slice_prelude;
  Expectation expectation;
  std::string shadow;
  std::optional<Finding> finding;
  // What the reader must know before trusting the test or sending it to a driver's makers.
  std::vector<std::string> caveats;
};

// The program's files by name: kernel.cl, kernel-1.cl and so on, or kernel.spv.
std::map<std::string, std::string> source_files(const Program& program);
// The files of a test case by name. No name comes from the capture.
std::map<std::string, std::string> reproducer_files(const TestCase& test);
std::string bug_report(const TestCase& test);

}  // namespace clshadow
