#include "shadow/cli/rerun.h"

#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/cli/exit_status.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

std::shared_ptr<const Program> with_source(const Launch& launch, const std::string& source) {
  Program edited = *launch.program;
  const auto unit = std::ranges::find_if(edited.units, [&](const Unit& one) {
    return edited.units.size() == 1 || mentions(one.source, launch.kernel);
  });
  if (unit == edited.units.end() || !edited.spirv.empty())
    throw WrongCall(cat("kernel `", launch.kernel, "` has no source for --source to replace"));
  unit->source = source;
  return seal(std::move(edited));
}

}  // namespace

Rerun::Rerun(const ReplayOptions& options, const Settings& settings)
    : settings_(settings), drivers_(settings, Drivers::Launches::captured) {
  if (!options.source.empty()) {
    source_ = read_file(options.source);
    if (!source_) throw WrongCall(cat("cannot read ", options.source, ": ", error_text()));
  }
  if (options.device.empty()) return;
  chosen_ = drivers_.named(options.device);
  if (!chosen_)
    throw WrongCall(
        cat("no device matches \"", options.device, "\"; `clshadow doctor` lists the devices"));
}

void Rerun::apply(Capture& capture) {
  using Status = Outcome::Status;
  Launch& launch = capture.launch;
  Executor* executor = chosen_ ? chosen_ : drivers_.primary(*launch.primary);
  if (!executor)
    throw WrongCall(cat(launch.primary->label(), " is not here; choose another with --device"));
  if (source_) launch.program = with_source(launch, *source_);
  if (executor->device()->platform != launch.primary->platform)
    launch.program = portable_program(*launch.program, *launch.primary);
  launch.primary = std::make_shared<const Device>(*executor->device());

  capture.outcome = executor->run({launch}, settings_.timeout).outcome.detached();
  launch.local_bytes = capture.outcome.local_bytes;
  const Status status = capture.outcome.status;
  if (status == Status::build_failed || status == Status::unsupported ||
      status == Status::unavailable)
    throw WrongCall(
        cat("kernel `", launch.kernel, "`: ", executor->label(), ' ', describe(capture.outcome)));
}

}  // namespace clshadow
