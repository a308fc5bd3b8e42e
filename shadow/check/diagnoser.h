#pragma once

#include <map>
#include <thread>

#include "shadow/check/kernel_record.h"
#include "shadow/check/results.h"
#include "shadow/check/work_queue.h"
#include "shadow/diagnose/investigate.h"

namespace clshadow {

// A launch that may need a closer look.
struct Suspicion {
  Observed observed;
  std::shared_ptr<KernelRecord> kernel;
  bool is_due_for_audit = false;
  // What cleared an earlier launch that went wrong like this has not cleared this one.
  bool is_uncleared = false;

  // Whether the launch itself shows that something is wrong.
  [[nodiscard]] bool went_wrong() const {
    return observed.observation.symptom >= Symptom::outputs_differ ||
           !observed.subject.shadow.overruns.empty();
  }
};

// Diagnoses on a thread of its own, once for each distinct fault, and counts the launches that it
// is given.
class Diagnoser {
 public:
  Diagnoser(const Settings& settings, Results& results, Drivers::Launches launches);
  Diagnoser(const Diagnoser&) = delete;
  Diagnoser& operator=(const Diagnoser&) = delete;
  ~Diagnoser() { finish(); }

  // Copies what it needs of the launch. Only an audit waits for room, since none may be left out.
  void submit(Suspicion suspicion);
  // Whether a second opinion has cleared an earlier launch that went wrong like this one. Outside
  // field mode it waits for the first such answer, since a launch cannot be looked at again later.
  bool has_cleared_alike(const Suspicion& suspicion);
  // Waits for all that was submitted.
  void finish();

 private:
  // Launches of one kernel that go wrong in the same way.
  struct Case {
    std::optional<Conclusion> conclusion;
    bool is_decided = false;
    uint64_t seen = 0;
    uint64_t queued = 0;
    // Launches that share the next conclusion without being looked at.
    std::vector<uint64_t> waiting;
  };

  void run(Drivers::Launches launches);
  Conclusion diagnose(const Suspicion& suspicion, Drivers& drivers, Case* known);
  Conclusion report(const Diagnosis& diagnosis, const Verdict& verdict, Drivers& drivers);
  void explain_no_finding(const Diagnosis& diagnosis, const Verdict& verdict);
  void count_alike(const std::string& kernel, uint64_t launch, const Conclusion& conclusion);

  const Settings& settings_;
  Results& results_;
  std::mutex mutex_;
  std::condition_variable progressed_;
  std::map<std::string, Case> cases_;
  uint64_t queued_bytes_ = 0;
  WorkQueue<std::pair<std::string, Suspicion>> queue_;
  std::thread thread_;
};

}  // namespace clshadow
