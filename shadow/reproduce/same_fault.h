#pragma once

#include <set>
#include <variant>

#include "shadow/model/finding.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// Tells whether a changed launch still has the fault that a capture had, and no other.
class SameFault {
 public:
  SameFault(Drivers& drivers, const Settings& settings) : drivers_(drivers), settings_(settings) {}

  // Learns the fault. Gives the launch as `quick_check` would, or why it cannot be followed.
  std::variant<Subject, std::string> learn(const Capture& capture);
  // By the engine and the captured device. The result has that device's output.
  std::optional<Subject> quick_check(const Launch& launch);
  // By the shadow and the whole diagnosis too, for a launch that has passed the other.
  bool full_check(const Subject& subject);

 private:
  // A wrong value, by its argument's name and its offset.
  using Position = std::pair<std::string, uint64_t>;

  [[nodiscard]] Runner runner() const { return {drivers_, settings_, settings_.diagnosis_time}; }
  [[nodiscard]] bool has_expected_faults(const Subject& subject, const EngineReport& report) const;
  [[nodiscard]] bool is_wrong_where_it_was(const Subject& subject, const Memory& right) const;
  // Whether it still goes wrong when built with -cl-opt-disable.
  [[nodiscard]] bool survives_without_optimizing(const Subject& subject, const Memory& right) const;

  Drivers& drivers_;
  const Settings& settings_;
  Cause cause_ = Cause::unknown;
  // For a fault of the kernel's: the line that has it.
  std::string faulty_line_;
  Outcome::Status status_ = Outcome::Status::completed;
  std::set<Position> wrong_;
  bool is_gross_ = false;
  std::optional<bool> survives_;
  EngineReport first_run_;
  // The kinds of thing that the engine saw at first, harmless or not.
  std::set<Sighting::Kind> seen_at_first_;
};

}  // namespace clshadow
