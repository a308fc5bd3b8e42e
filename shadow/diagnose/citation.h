#pragma once

#include "shadow/model/finding.h"
#include "shadow/replay/kernel_model.h"

namespace clshadow {

// How a finding points into a kernel's source.
struct Citation {
  // Of the application's own text, and at most four.
  std::vector<uint32_t> lines;
  std::vector<SourceLine> excerpt;
  std::vector<Location> locations;
};

// The most telling place comes first.
Citation cite(const KernelModel& model, const std::vector<Place>& places);

// For a Finding or a HostFault.
void add_citation(auto& finding, const Citation& citation) {
  finding.lines = citation.lines;
  finding.excerpt = citation.excerpt;
  finding.locations = citation.locations;
}

}  // namespace clshadow
