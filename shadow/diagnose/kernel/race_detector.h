#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "shadow/diagnose/experiments.h"

namespace clshadow {

struct Race {
  WorkItem first;
  uint32_t first_site = 0;
  WorkItem second;
  uint32_t second_site = 0;
  uint64_t address = 0;
  bool both_write = false;
  // A barrier lies between the two, but its flags leave this kind of memory out.
  std::optional<uint32_t> unfenced_barrier;
  // The writer had just made the same read: several test a flag, and all set it alike.
  bool tests_then_sets = false;
};

// Finds accesses to one address that no barrier orders, in the trace of one run.
class RaceDetector {
 public:
  // `unit` is the size of the smallest access, at most 4 bytes.
  RaceDetector(const std::vector<Site>& sites, uint32_t unit) : sites_(sites), unit_(unit) {}

  void pass_barrier(const TraceRecord& record);
  // Appends the races that this access completes.
  void access(const TraceRecord& record, bool is_local, std::vector<Race>& races);

 private:
  // How many barriers a work-item has passed: of any kind, and that fence each kind of memory.
  struct Progress {
    uint32_t any = 0;
    uint32_t local = 0;
    uint32_t global = 0;
    uint32_t last_site = 0;
  };
  struct Touch {
    WorkItem who;
    uint32_t site = 0;  // 0 for none
    uint32_t epoch = 0;
    uint32_t barriers = 0;
  };
  struct Cell {
    Touch write;
    uint32_t tested_at = 0;
    // The first reader, and the last two that differ.
    std::array<Touch, 3> reads;
  };

  Progress& progress_of(const TraceRecord& record);
  static void note_read(Cell& cell, const Touch& now, bool is_local);

  const std::vector<Site>& sites_;
  uint32_t unit_;
  std::unordered_map<uint64_t, Progress> progress_;
  std::unordered_map<uint64_t, Cell> cells_;
};

}  // namespace clshadow
