#pragma once

#include <cstdint>

#include "shadow/capture/journal_fields.h"

// What the layer and its checker say to each other.
namespace clshadow {

inline constexpr int kCheckerSocket = 3;

struct Hello {
  static constexpr uint8_t kTag = 1;
  Process process;
  // Names the results file, which a restarted checker continues.
  uint64_t started = 0;
  bool restarted = false;
};

// Sent as soon as the memory before is known, so that it survives a launch that kills the process.
struct LaunchBegun {
  static constexpr uint8_t kTag = 2;
  uint64_t ticket = 0;
  Launch launch;
  // Never null.
  SharedCall call;
};

struct LaunchEnded {
  static constexpr uint8_t kTag = 3;
  uint64_t ticket = 0;
  Outcome outcome;
  // There is nothing to check: the driver refused the launch, or the layer has counted it.
  bool withdrawn = false;
};

// The application is exiting and waits for the checker to close the socket.
struct Goodbye {
  static constexpr uint8_t kTag = 4;
};

// The checker no longer needs the launch's shared memory.
struct LaunchReleased {
  static constexpr uint8_t kTag = 5;
  uint64_t ticket = 0;
  double seconds_spent = 0;
  // Its kernel follows no pointers that are stored in memory.
  bool needs_only_arguments = false;
};

struct JournalPage {
  static constexpr uint8_t kTag = 6;
  std::vector<JournalEntry> entries;
};

// How often each kernel has been launched so far. Only field mode sends it.
struct LaunchCounts {
  static constexpr uint8_t kTag = 7;
  static constexpr size_t kMostKernels = 4096;
  struct Kernel {
    std::string name;
    uint64_t launches = 0;
  };
  std::vector<Kernel> kernels;
};

// Something that the layer wants among the notes.
struct Complaint {
  static constexpr uint8_t kTag = 8;
  std::string text;
};

// Launches that the layer has counted as skipped since its last such message.
struct SkippedLaunches {
  static constexpr uint8_t kTag = 9;
  struct Kind {
    std::string kernel;
    Skip reason = Skip::internal_error;
    uint64_t first = 0;
    uint64_t count = 0;
  };
  std::vector<Kind> kinds;
};

void fields(auto& visit, SkippedLaunches::Kind& v) { visit(v.kernel, v.reason, v.first, v.count); }
void fields(auto& visit, SkippedLaunches& v) { visit(v.kinds); }
void fields(auto& visit, LaunchCounts::Kernel& v) { visit(v.name, v.launches); }
void fields(auto& visit, LaunchCounts& v) { visit(v.kernels); }
void fields(auto& visit, Complaint& v) { visit(v.text); }
void fields(auto& visit, JournalPage& v) { visit(v.entries); }
void fields(auto& visit, Hello& v) { visit(v.process, v.started, v.restarted); }
void fields(auto& visit, LaunchBegun& v) { visit(v.ticket, v.launch, v.call); }
void fields(auto& visit, LaunchEnded& v) { visit(v.ticket, v.outcome, v.withdrawn); }
void fields(auto& /*visit*/, Goodbye& /*v*/) {}
void fields(auto& visit, LaunchReleased& v) {
  visit(v.ticket, v.seconds_spent, v.needs_only_arguments);
}

}  // namespace clshadow
