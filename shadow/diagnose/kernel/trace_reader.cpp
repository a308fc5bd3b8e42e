#include "shadow/diagnose/kernel/trace_reader.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr size_t kMostWrongAddresses = 1 << 18;

bool is_access(const Site& site) { return site.kind <= Site::Kind::atomic; }

std::string action(const Site& site) {
  static constexpr std::array kVerbs{"reads", "writes", "updates", "atomically updates"};
  return cat(is_access(site) ? kVerbs.at(static_cast<size_t>(site.kind)) : "accesses", " `",
             site.text, "` at ", site.place.text());
}

std::string race_fix(const Race& race, const Site& first, const Site& second) {
  const std::string flag =
      second.space == Space::local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  if (race.unfenced_barrier) return cat("Add ", flag, " to that barrier.");
  if (race.first.group != race.second.group)
    return "No barrier orders two groups: write to a second buffer, use atomics, or split the "
           "kernel in two.";
  if (race.both_write && first.place == second.place)
    return "Use an atomic function, or give each work-item its own element.";
  return cat("Put barrier(", flag,
             ") between the two accesses; work-items do not move in lock-step.");
}

}  // namespace

bool TraceReader::is_first(Sighting& sighting, uint32_t group,
                           std::initializer_list<Place> places) {
  for (const Place& place : places)
    if (sighting.places.size() < 8 && std::ranges::count(sighting.places, place) == 0)
      sighting.places.push_back(place);
  sighting.groups.insert(group);
  return sighting.what.empty();
}

void TraceReader::note_region(const TraceRecord& record) {
  const Subject& subject = inquiry_.subject;
  const std::optional<uint32_t> argument = sites_[record.site].argument;
  Extent extent{record.site, record.address, record.size};
  if (argument) extent.size = subject.launch().arguments.at(*argument).size;
  regions_[record.site] = extent;
  size_t order = 0;
  for (size_t i = 0; i < subject.wrong.by_view.size(); order += subject.wrong.by_view[i++].size()) {
    const Values& values = subject.wrong.by_view[i];
    if (subject.comparison.views[i].arg != argument) continue;
    for (size_t k = 0; k < std::min(values.size(), kMostWrongAddresses); ++k)
      wrong_addresses_[record.address + values[k].offset] = order + k;
  }
}

const TraceReader::Extent* TraceReader::nearest_region(uint64_t address, Space space) const {
  const Extent* nearest = nullptr;
  uint64_t least = UINT64_MAX;
  for (const auto& [site, extent] : regions_) {
    if (space != Space::generic && sites_[site].space != space) continue;
    const uint64_t end = extent.start + extent.size;
    const uint64_t distance = address < extent.start ? extent.start - address + 1
                              : address < end        ? 0
                                                     : address - end + 1;
    // Of overlapping arguments that hold the address, the one that reaches furthest.
    if (distance < least || (distance == 0 && end > nearest->start + nearest->size))
      std::tie(nearest, least) = std::pair{&extent, distance};
  }
  return nearest;
}

std::string TraceReader::name_address(uint64_t address, Space space) const {
  const Extent* region = nearest_region(address, space);
  return region ? cat("byte ", static_cast<int64_t>(address - region->start), " of `",
                      sites_[region->site].text, '`')
                : "memory";
}

void TraceReader::note_outside(const TraceRecord& record, const std::string& object, int64_t offset,
                               uint64_t size) {
  const Site& site = sites_[record.site];
  if (!is_first(outside_, record.group, {site.place})) return;
  outside_.what = cat(inquiry_.describe({record.group, record.item}), ' ', action(site), ": ",
                      counted(record.size, "byte"), " at offset ", offset, " of ", object,
                      ", which has ", counted(size, "byte"));
  outside_.fix = "Check the index and its guard against the size, or make the memory larger.";
}

void TraceReader::note_misaligned(const TraceRecord& record) {
  const Site& site = sites_[record.site];
  // Compilers place private arrays as they like, so such a cast often works and counts only if not.
  const bool is_private = site.space == Space::private_memory;
  if (is_private && inquiry_.evidence.symptom == Evidence::Symptom::none) return;
  if (!is_first(misaligned_, record.group, {site.place})) return;
  misaligned_.what =
      cat(inquiry_.describe({record.group, record.item}), ' ', action(site),
          is_private ? "" : cat(", at ", name_address(record.address, site.space), ','),
          " through a pointer that must be aligned to ", record.size, " bytes");
  misaligned_.fix =
      "Use vloadn and vstoren, which need only the scalar's alignment, or pad the data.";
}

// Kernels build locks and hand-overs from atomics, which the trace cannot follow.
bool TraceReader::is_synchronized(const Race& race) const {
  const KernelFacts& facts = inquiry_.subject.model->facts();
  if (race.first.group != race.second.group) return facts.atomics_show_order;
  return facts.has_compare_exchange || !facts.sub_group_uses.empty() ||
         (facts.atomics_show_order && facts.has_fences);
}

void TraceReader::note_race(const Race& race) {
  const Site& first = sites_[race.first_site];
  const Site& second = sites_[race.second_site];
  const bool with_atomic = first.kind == Site::Kind::atomic || second.kind == Site::Kind::atomic;
  const bool peeks = with_atomic && !race.both_write && !race.unfenced_barrier;
  if (is_synchronized(race) || race.tests_then_sets || peeks)
    for (const Site* site : {&first, &second})
      if (std::ranges::count(inquiry_.excused_race_lines, site->place.line) == 0)
        inquiry_.excused_race_lines.push_back(site->place.line);
  if (is_synchronized(race)) return;
  Sighting& sighting = race.tests_then_sets || peeks ? doubtful_race_ : race_;
  if (!is_first(sighting, race.second.group, {first.place, second.place})) return;
  std::string between = "with no barrier between them";
  if (race.unfenced_barrier) {
    sighting.places.push_back(sites_[*race.unfenced_barrier].place);
    between = cat("and the barrier at ", sighting.places.back().text(),
                  " does not fence this kind of memory");
  }
  sighting.what = cat(inquiry_.describe(race.first), ' ', action(first), " and ",
                      inquiry_.describe(race.second), ' ', action(second), ", both at ",
                      name_address(race.address, second.space), ", ", between);
  sighting.fix = race_fix(race, first, second);
}

void TraceReader::note_write(const TraceRecord& record) {
  for (auto wrong = wrong_addresses_.lower_bound(record.address);
       wrong != wrong_addresses_.end() && wrong->first < record.address + record.size; ++wrong) {
    writers_[wrong->second] = {record.group, record.item};
    if (wrong->second == writers_.begin()->first)
      inquiry_.first_wrong_store = sites_[record.site].place;
  }
}

void TraceReader::read_access(const TraceRecord& record, RaceDetector& detector) {
  const Site& site = sites_[record.site];
  const auto meant = site.region ? regions_.find(*site.region) : regions_.end();
  const Extent* region =
      meant != regions_.end() ? &meant->second : nearest_region(record.address, site.space);
  const auto holds = [&](const Extent* extent) {
    return extent && record.address >= extent->start &&
           record.address + record.size <= extent->start + extent->size;
  };
  if (!holds(region)) {
    // Constant and generic pointers can reach memory that is not announced. An argument can be
    // part of a larger allocation, which another argument or SVM makes the kernel's to use.
    const bool known =
        meant != regions_.end() || site.space == Space::global || site.space == Space::local;
    if (!known) inquiry_.has_unplaced_accesses = true;
    const std::optional<uint32_t> argument = region ? sites_[region->site].argument : std::nullopt;
    const uint64_t before = argument ? inquiry_.subject.launch().arguments[*argument].offset : 0;
    if (known && region &&
        !(record.address < region->start && region->start - record.address <= before))
      note_outside(record, cat('`', sites_[region->site].text, '`'),
                   static_cast<int64_t>(record.address - region->start), region->size);
    return;
  }
  if (site.kind != Site::Kind::read) note_write(record);
  if (site.lanes_unknown || site.space == Space::constant) return;
  races_.clear();
  detector.access(record, sites_[region->site].space == Space::local, races_);
  for (const Race& race : races_) note_race(race);
}

void TraceReader::read(std::span<const TraceRecord> trace, bool crashed) {
  // A kernel that runs wild can damage its own trace.
  trace = {trace.begin(), std::ranges::find_if(trace, [&](const TraceRecord& record) {
             return record.site >= sites_.size();
           })};
  uint32_t unit = 4;
  for (const TraceRecord& record : trace)
    if (is_access(sites_[record.site]) && sites_[record.site].kind != Site::Kind::read &&
        record.size > 0)
      unit = std::min(unit, record.size & -record.size);
  regions_.clear();
  wrong_addresses_.clear();
  RaceDetector detector(sites_, unit);
  for (const TraceRecord& record : trace) {
    const Site& site = sites_[record.site];
    // What the last store wrote is never filled in, so it cannot be told from a harmless one.
    const bool is_unfinished =
        !crashed && &record == &trace.back() && site.kind == Site::Kind::write;
    TraceRecord finished = record;
    if (is_unfinished) finished.after = finished.before;
    if (is_access(site))
      read_access(finished, detector);
    else if (site.kind == Site::Kind::barrier)
      detector.pass_barrier(record);
    else if (site.kind == Site::Kind::region)
      note_region(record);
    else if (site.kind == Site::Kind::misaligned)
      note_misaligned(record);
    else if (site.kind == Site::Kind::outside_array)
      note_outside(record,
                   site.related.empty() ? "its array"
                                        : cat("the array declared at ", site.related[0].text()),
                   static_cast<int64_t>(record.address), site.bytes);
  }
}

void TraceReader::report(Cause cause, const Sighting& sighting) {
  if (sighting.what.empty()) return;
  std::vector<Triple> groups;
  for (const uint32_t group : sighting.groups) groups.push_back(group_at(group, inquiry_.groups()));
  inquiry_.add_fault(cause, sighting.what, sighting.fix, sighting.places, std::move(groups));
}

void TraceReader::conclude() {
  report(Cause::out_of_bounds, outside_);
  report(Cause::data_race, race_);
  report(Cause::undefined_behavior, misaligned_);
  if (race_.what.empty() && !doubtful_race_.what.empty())
    inquiry_.doubtful_race = {Cause::data_race,
                              doubtful_race_.what,
                              doubtful_race_.fix,
                              own_lines(doubtful_race_.places),
                              {}};
  for (const auto& [order, who] : writers_) inquiry_.writers.push_back(who);
}

}  // namespace clshadow
