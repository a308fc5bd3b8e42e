#pragma once

#include <map>
#include <optional>

#include "shadow/replay/subject.h"

// The small tiles that suit a GPU keep a CPU from reading ahead. A kernel that cannot tell how its
// work-items are grouped may be much quicker to replay in long rows.
namespace clshadow {

// Nothing if the kernel could tell, or if no row is worth trying.
std::optional<Range> in_rows(const Launch& launch, const KernelFacts& facts,
                             uint64_t max_group_size);

// Whether rows pay for one shape of launch.
class RowTrial {
 public:
  [[nodiscard]] bool wants_rows() const;
  // Whether the times of further runs no longer matter.
  [[nodiscard]] bool is_over() const { return has_given_up_ || is_tried_; }
  void note_as_given(Seconds time) { as_given_.add(time); }
  void note_in_rows(Seconds time);
  void give_up() { has_given_up_ = true; }
  [[nodiscard]] Seconds time_as_given() const { return as_given_.mean(); }

 private:
  // The first run includes compiling for its size of group, so it is kept apart.
  struct Times {
    void add(Seconds time) { (runs++ == 0 ? first : rest) += time; }
    [[nodiscard]] Seconds mean() const { return rest / static_cast<double>(runs - 1); }

    uint64_t runs = 0;
    Seconds first{};
    Seconds rest{};
  };

  Times as_given_;
  Times in_rows_;
  bool is_tried_ = false;
  bool has_given_up_ = false;
};

// For the launches of one kernel.
class RowGroups {
 public:
  // Call once the shadow has run the launch in its own groups.
  void note_replay(const Subject& subject, const Runner& runner);
  // True if rows gave the primary's result, which is then the subject's. Rows never show a fault:
  // any other result is left for a replay in the launch's own groups.
  bool replay(Subject& subject, const Runner& runner);
  // The range that such a launch is replayed in from now on; nothing while rows are on trial.
  [[nodiscard]] std::optional<Range> chosen_range(const Launch& launch) const;

 private:
  struct Shape {
    Triple row;
    RowTrial trial;
  };

  // By `shape_key`.
  std::map<std::string, Shape> shapes_;
};

}  // namespace clshadow
