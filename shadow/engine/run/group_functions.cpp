#include "shadow/engine/run/group_functions.h"

#include <algorithm>

#include "shadow/engine/run/operations.h"

namespace clshadow::engine {
namespace {

using Value = decltype(Operands::value);

uint64_t word_of(const Item& item, const Site& site) {
  uint64_t word = 0;
  std::memcpy(&word, item.operands->value.data(), scalar_size(site.scalar));
  return word;
}

void set_word(Item& item, uint64_t word) {
  std::memcpy(item.operands->value.data(), &word, sizeof word);
}

void accumulate(const Site& site, const std::vector<Item*>& members) {
  uint64_t total = identity_of(site.operation, site.scalar);
  for (Item* item : members) {
    const uint64_t before = total;
    total = item == members[0] ? word_of(*item, site)
                               : combine(site.operation, site.scalar, total, word_of(*item, site));
    set_word(*item, site.meeting == Meeting::exclusive_scan ? before : total);
  }
  if (site.meeting == Meeting::reduce)
    for (Item* item : members) set_word(*item, total);
}

void accumulate_in_clusters(const Site& site, const std::vector<Item*>& members) {
  const uint64_t size = members[0]->operands->selector;
  if (size == 0) return accumulate(site, members);
  std::map<uint64_t, std::vector<Item*>> clusters;
  for (Item* item : members) clusters[item->local_linear_id / size].push_back(item);
  for (const auto& [number, cluster] : clusters) accumulate(site, cluster);
}

// A work-item that is not there has no value; it reads as zeros.
void pass_values(const Site& site, const std::vector<Item*>& members, std::span<Item> items) {
  std::vector<Value> values(items.size());
  for (const Item* item : members) values[item - items.data()] = item->operands->value;
  for (Item* item : members) {
    const uint64_t source = site.meeting == Meeting::broadcast_first
                                ? static_cast<uint64_t>(members[0] - items.data())
                                : item->operands->selector;
    item->operands->value = source < values.size() ? values[source] : Value{};
  }
}

}  // namespace

void work_out_results(const Site& site, uint32_t site_number, std::span<Item> items) {
  std::vector<Item*> members;
  for (Item& item : items)
    if (item.status == Item::Status::waiting && item.site == site_number) members.push_back(&item);
  if (site.meeting == Meeting::elect) {
    for (Item* item : members) set_word(*item, item == members[0] ? 1 : 0);
  } else if (site.meeting == Meeting::ballot) {
    uint64_t votes = 0;
    for (const Item* item : members) votes |= word_of(*item, site) << (item - items.data()) % 64;
    for (Item* item : members) set_word(*item, votes);
  } else if (site.meeting >= Meeting::broadcast) {
    pass_values(site, members, items);
  } else {
    accumulate_in_clusters(site, members);
  }
}

}  // namespace clshadow::engine
