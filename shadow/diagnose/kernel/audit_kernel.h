#pragma once

#include <map>

#include "shadow/diagnose/evidence.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// Who last wrote each wrong value in the engine's run, by its view and offset.
using Writers = std::map<std::pair<size_t, uint64_t>, Step>;

struct Audited {
  KernelAudit audit;
  // The engine's first run, which is also a second opinion.
  EngineReport engine;
  Writers writers;
};

// Is the kernel at fault? A `clean_run` of this very launch stands for the engine's first run.
Audited audit_kernel(const Subject& subject, Symptom symptom, const Runner& runner,
                     const std::optional<EngineReport>& clean_run = {});

}  // namespace clshadow
