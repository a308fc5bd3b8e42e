#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shadow/capture/fields.h"

// What a checker and an executor say to each other.
namespace clshadow {

inline constexpr int kExecutorSocket = 3;

// What a kernel prints beyond this is dropped.
inline constexpr size_t kMostPrintedBytes = size_t{1} << 20;

struct OpenDevice {
  static constexpr uint8_t kTag = 10;
  std::string library;
  // Matched anywhere in the device's label, in either case. Empty takes the first device.
  std::string pattern;
  bool cpu_only = false;
  // The one folder that the process may write to; empty leaves it unconfined.
  std::string confine_to;
  bool operator==(const OpenDevice&) const = default;
};

struct DeviceOpened {
  static constexpr uint8_t kTag = 11;
  std::optional<Device> device;
  std::string problem;
  bool network_denied = false;
  bool writes_denied = false;
};

struct Job {
  static constexpr uint8_t kTag = 12;
  Launch launch;
  // Memory that the result may well equal, and then need not be sent back.
  std::vector<Blob> expected;
  // What to put at kControlAddress.
  std::string control;
  // Each work-item is a launch of its own, at its global offset.
  bool in_turns = false;
  // If not 0, the seconds that the run may take, which are fewer than the build may.
  double patience = 0;
};

// Sent after a fresh build, or for a job with `patience`, so that the run gets a time limit of its
// own.
struct JobBuilt {
  static constexpr uint8_t kTag = 13;
};

// An access outside an allocation, by its distance from the allocation's start.
struct Overrun {
  uint32_t allocation = 0;
  int64_t offset = 0;
};

struct JobDone {
  static constexpr uint8_t kTag = 14;
  struct Memory {
    // Of `patched` memory, only the pages that are not as before are sent.
    enum class Kind : uint8_t { sent, as_expected, unchanged, patched };
    Kind kind = Kind::sent;
    std::vector<uint32_t> pages;
  };

  Outcome outcome;
  std::vector<Memory> memory;
  std::vector<Overrun> overruns;
  bool group_size_refused = false;
  double seconds = 0;
  std::string printed;
};

// What an executor that a debugger starts reads from a file.
struct LoneJob {
  OpenDevice device;
  Job job;
};

// Jobs to run while the checker is busy with earlier ones. Several small ones run back to back,
// which saves waking two processes and a driver for each.
struct JobBatch {
  static constexpr uint8_t kTag = 15;
  std::vector<Job> jobs;
};

struct BatchDone {
  static constexpr uint8_t kTag = 16;
  // For each job, whether it gave exactly what was expected. Empty if any of them failed.
  std::vector<uint8_t> as_expected;
  // For a batch of one job, as in JobDone.
  double seconds = 0;
};

void fields(auto& visit, OpenDevice& v) { visit(v.library, v.pattern, v.cpu_only, v.confine_to); }
void fields(auto& visit, DeviceOpened& v) {
  visit(v.device, v.problem, v.network_denied, v.writes_denied);
}
void fields(auto& visit, Job& v) { visit(v.launch, v.expected, v.control, v.in_turns, v.patience); }
void fields(auto& /*visit*/, JobBuilt& /*v*/) {}
void fields(auto& visit, LoneJob& v) { visit(v.device, v.job); }
void fields(auto& visit, JobBatch& v) { visit(v.jobs); }
void fields(auto& visit, BatchDone& v) { visit(v.as_expected, v.seconds); }
void fields(auto& visit, Overrun& v) { visit(v.allocation, v.offset); }
void fields(auto& visit, JobDone::Memory& v) { visit(v.kind, v.pages); }
void fields(auto& visit, JobDone& v) {
  visit(v.outcome, v.memory, v.overruns, v.group_size_refused, v.seconds, v.printed);
}

}  // namespace clshadow
