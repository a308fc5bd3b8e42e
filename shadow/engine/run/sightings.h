#pragma once

#include <map>

#include "shadow/engine/audit.h"

namespace clshadow::engine {

// What one thread has seen. Each kind of thing at each site is kept once, as the lowest group that
// showed it did, so that the report does not depend on how the groups were shared out.
class Sightings {
 public:
  explicit Sightings(size_t sites) : last_groups_(2 * sites) {}

  // The sighting to fill in, or null if an earlier one stands.
  Sighting* note(Sighting::Kind kind, uint32_t site, uint64_t group);
  void merge(Sightings& other);
  std::vector<Sighting> take();

 private:
  // Two for each site, so that a doubtful sighting does not hide a certain one: the group, plus 1.
  std::vector<uint64_t> last_groups_;
  std::map<std::pair<Sighting::Kind, uint32_t>, Sighting> all_;
};

}  // namespace clshadow::engine
