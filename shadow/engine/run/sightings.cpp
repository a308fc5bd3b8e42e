#include "shadow/engine/run/sightings.h"

#include <algorithm>
#include <utility>

namespace clshadow::engine {
namespace {}  // namespace

Sighting* Sightings::note(Sighting::Kind kind, uint32_t site, uint64_t group) {
  if (kind == Sighting::Kind::race || kind >= Sighting::Kind::possible_race)
    if (std::exchange(last_groups_[2 * site + (kind == Sighting::Kind::race ? 1 : 0)], group + 1) ==
        group + 1)
      return nullptr;
  const auto [entry, is_new] = all_.try_emplace({kind, site});
  Sighting& sighting = entry->second;
  if (sighting.groups.size() < Sighting::kMostGroups) sighting.groups.push_back(group);
  if (!is_new && sighting.step.who.group <= group) return nullptr;
  return &(sighting = {.kind = kind, .site = site, .groups = std::move(sighting.groups)});
}

void Sightings::merge(Sightings& other) {
  all_.merge(other.all_);
  for (auto& [key, theirs] : other.all_) {
    Sighting& ours = all_.at(key);
    if (theirs.step.who.group < ours.step.who.group) std::swap(ours, theirs);
    ours.groups.insert(ours.groups.end(), theirs.groups.begin(), theirs.groups.end());
  }
}

std::vector<Sighting> Sightings::take() {
  std::vector<Sighting> list;
  for (auto& [key, sighting] : all_) {
    std::vector<uint64_t>& groups = sighting.groups;
    std::ranges::sort(groups);
    groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
    groups.resize(std::min(groups.size(), Sighting::kMostGroups));
    list.push_back(std::move(sighting));
  }
  return list;
}

}  // namespace clshadow::engine
