#pragma once

#include <memory>

#include "shadow/execute/drivers.h"
#include "shadow/replay/kernel_model.h"
#include "shadow/source/instrument/control.h"

namespace clshadow {

// How a kernel is replayed: on which driver, and from which form of its program.
struct Reference {
  DriverSpec driver;
  SharedProgram program;
  bool operator==(const Reference&) const = default;
};

// One launch under examination.
struct Subject {
  std::shared_ptr<KernelModel> model;
  Capture capture;
  Comparison comparison;
  Reference reference;
  RunResult shadow;
  // Where the primary differs from the shadow by more than valid runs do.
  Mismatch wrong;
  // The same for what the kernel prints, and all that the primary printed when it ran again.
  std::vector<PrintedDifference> misprinted;
  std::optional<std::string> primary_printed;
  // Set if `shadow` ran only these groups.
  std::optional<Box> box;
  // The runner then runs its work-items one after another, on any device.
  bool in_turns = false;
  // `shadow` is the engine's result, because the reference is the application's own driver.
  bool is_from_engine = false;

  [[nodiscard]] const Launch& launch() const { return capture.launch; }
  [[nodiscard]] const Memory& primary_memory() const { return capture.outcome.after; }
  [[nodiscard]] const Memory& shadow_memory() const { return shadow.outcome.after; }
  [[nodiscard]] bool differs() const { return !wrong.empty() || !misprinted.empty(); }
  // The kernel depends on a local size that the driver chose, and that is not known.
  [[nodiscard]] bool lacks_local_size() const {
    return launch().range.local_size == LocalSize::unknown &&
           model->facts().depends_on_local_size();
  }
  [[nodiscard]] bool order_is_open() const {
    return model->facts().atomics_show_order && !in_turns;
  }
  // The launch with another program.
  [[nodiscard]] Launch with(SharedProgram program) const;
  // The same, with a local size even if the driver chose it.
  [[nodiscard]] Launch in_groups(SharedProgram program) const;
  // A copy that does not refer to the application's shared memory.
  [[nodiscard]] Subject detached() const;
};

// The drivers, and the time that is left to ask them questions.
class Runner {
 public:
  Runner(Drivers& available, const Settings& in_force, Seconds time)
      : drivers(available), settings(in_force), deadline_(from_now(time)) {}

  [[nodiscard]] Seconds time_left() const { return until(deadline_); }
  [[nodiscard]] bool has_time() const { return time_left() > Seconds(); }

  // Any job may hang, so each gets a limit in proportion to the shadow's own time for the launch.
  // A missing executor gives `unavailable`.
  RunResult run(Executor* executor, const Subject& subject, Launch launch,
                const ControlHeader* control = nullptr) const;
  RunResult on_shadow(const Subject& subject, Launch launch,
                      const ControlHeader* control = nullptr) const;
  RunResult on_primary(const Subject& subject, Launch launch) const;
  // Fills in the limits that the options lack. A run that varies an `earlier` one may take only so
  // much longer.
  [[nodiscard]] EngineReport on_engine(const Subject& subject, EngineOptions options,
                                       const EngineReport* earlier = nullptr) const;

  Drivers& drivers;
  const Settings& settings;
  // Told how far a long run of the engine has got.
  Engine::Progress progress;

 private:
  Clock::time_point deadline_;
};

// Adds the buffer that a probe reports through, as the last argument.
Launch with_output(Launch launch, uint64_t words);
std::vector<uint32_t> output_words(const Outcome& outcome);

}  // namespace clshadow
