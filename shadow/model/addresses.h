#pragma once

#include <optional>
#include <span>

#include "shadow/model/launch.h"

namespace clshadow {

// Pointers that are stored in arguments and in memory. Any aligned word that holds an address in
// one of the launch's allocations is taken for one.

// Places by their addresses.
class AddressMap {
 public:
  struct Hit {
    uint32_t place = 0;
    uint64_t offset = 0;
  };

  AddressMap() = default;
  // The places are the allocations that have addresses.
  explicit AddressMap(const Launch& launch);
  void add(uint32_t place, uint64_t address, uint64_t size);

  // An address just past the end counts too.
  [[nodiscard]] std::optional<Hit> find(uint64_t address) const;
  // The place that ends there, even if another starts there.
  [[nodiscard]] std::optional<Hit> find_end(uint64_t address) const;

  // Calls `visit(offset, hit)` for each pointer in the bytes.
  template <class Visit>
  void scan(std::string_view bytes, Visit visit) const {
    if (ranges_.empty()) return;
    const uint64_t lowest = ranges_.front().start;
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t))
      if (const auto word = load<uint64_t>(&bytes[at]); word >= lowest && word <= highest_)
        if (const std::optional<Hit> hit = find(word)) visit(at, *hit);
  }

  // Makes each pointer point as far into the place that starts at `starts[place]`.
  void move_pointers(std::span<char> bytes, std::span<const uint64_t> starts) const;

 private:
  struct Entry {
    uint64_t start = 0;
    uint64_t size = 0;
    uint32_t place = 0;
  };

  std::vector<Entry> ranges_;
  uint64_t highest_ = 0;
};

// Calls `visit(argument, offset, hit)` for each pointer in an argument that is passed by value.
template <class Visit>
void scan_values(const Launch& launch, const AddressMap& map, Visit visit) {
  for (uint32_t i = 0; i < launch.arguments.size(); ++i)
    map.scan(launch.arguments[i].value,
             [&](uint64_t offset, const AddressMap::Hit& hit) { visit(i, offset, hit); });
}

// By allocation, whether any kernel could reach it: it is an argument's or has been declared, or
// stored pointers lead there from one that is.
std::vector<bool> reachable_allocations(const Launch& launch);
// Leaves out the others, which no argument may name.
void keep_allocations(Capture& capture, const std::vector<bool>& is_kept);

}  // namespace clshadow
