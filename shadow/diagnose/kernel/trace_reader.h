#pragma once

#include <map>
#include <set>
#include <span>

#include "shadow/diagnose/kernel/race_detector.h"

namespace clshadow {

// Reads the traces of an audited kernel, run by run, for accesses out of bounds, misaligned or in
// a race, and for who wrote the wrong values.
class TraceReader {
 public:
  TraceReader(Inquiry& inquiry, const std::vector<Site>& sites)
      : inquiry_(inquiry), sites_(sites) {}

  void read(std::span<const TraceRecord> trace, bool crashed);
  // Adds what was found to the inquiry.
  void conclude();

 private:
  struct Extent {
    uint32_t site = 0;
    uint64_t start = 0;
    uint64_t size = 0;
  };
  // The first instance of one kind of fault, and everywhere else that it showed.
  struct Sighting {
    std::string what;
    std::string fix;
    std::vector<Place> places;
    std::set<uint32_t> groups;
  };

  void note_region(const TraceRecord& record);
  [[nodiscard]] const Extent* nearest_region(uint64_t address, Space space) const;
  [[nodiscard]] std::string name_address(uint64_t address, Space space) const;
  void note_write(const TraceRecord& record);
  void read_access(const TraceRecord& record, RaceDetector& detector);
  void note_outside(const TraceRecord& record, const std::string& object, int64_t offset,
                    uint64_t size);
  void note_misaligned(const TraceRecord& record);
  [[nodiscard]] bool is_synchronized(const Race& race) const;
  void note_race(const Race& race);
  static bool is_first(Sighting& sighting, uint32_t group, std::initializer_list<Place> places);
  void report(Cause cause, const Sighting& sighting);

  Inquiry& inquiry_;
  const std::vector<Site>& sites_;
  std::map<uint32_t, Extent> regions_;
  // The addresses of wrong values in this run, each with its place in the order of all of them.
  std::map<uint64_t, size_t> wrong_addresses_;
  std::map<size_t, WorkItem> writers_;
  std::vector<Race> races_;
  Sighting outside_;
  Sighting misaligned_;
  Sighting race_;
  Sighting doubtful_race_;
};

}  // namespace clshadow
