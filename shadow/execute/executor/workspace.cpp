#include "shadow/execute/executor/workspace.h"

#include <algorithm>

#include "shadow/system/parallel.h"
#include "shadow/system/shareable.h"

namespace clshadow {
namespace {

using Kind = JobDone::Memory::Kind;

// A job that is larger keeps its own allocations and no others.
constexpr uint64_t kMostKeptBytes = uint64_t{256} << 20;

const Blob* expected_of(const Job& job, size_t allocation) {
  return allocation < job.expected.size() ? &job.expected[allocation] : nullptr;
}

std::pair<JobDone::Memory, Blob> answer_for(const Blob& result, const Blob& before,
                                            const Blob* expected) {
  if (expected && same_bytes(*expected, result)) return {{Kind::as_expected}, {}};
  if (same_bytes(before, result)) return {{Kind::unchanged}, {}};
  if (!result.hashes().empty()) {
    std::vector<uint32_t> pages = differing_pages(before.hashes(), result.hashes());
    if (pages.size() * 4 <= result.hashes().size()) {
      std::string contents(pages.size() * kPageBytes, '\0');
      for (size_t i = 0; i < pages.size(); ++i)
        page_of(result.view(), pages[i]).copy(&contents[i * kPageBytes], kPageBytes);
      return {{Kind::patched, std::move(pages)}, shareable(contents)};
    }
  }
  return {{Kind::sent}, shareable(result)};
}

}  // namespace

bool Workspace::is_in_use(const KeptMemory& kept) const {
  return std::ranges::find(places_, &kept, &Place::kept) != places_.end();
}

KeptMemory* Workspace::closest_to(const Blob& contents, size_t most_differing) {
  auto best = kept_.end();
  size_t bound = most_differing + 1;
  for (auto kept = kept_.begin(); kept != kept_.end() && bound > 0; ++kept) {
    if (kept->memory().bytes().size() != contents.size() || is_in_use(*kept)) continue;
    const size_t differing = differing_pages(kept->hashes(), contents.hashes()).size();
    if (differing >= bound) continue;
    bound = differing;
    best = kept;
  }
  if (best == kept_.end()) return nullptr;
  kept_.splice(kept_.end(), kept_, best);
  return &*best;
}

void Workspace::choose_kept(const Launch& launch) {
  // A job that failed left these in no known state.
  kept_.remove_if([](const KeptMemory& kept) { return kept.hashes().empty(); });
  uint64_t bytes = 0;
  for (const KeptMemory& kept : kept_) bytes += kept.memory().bytes().size();
  // Those that are mostly there already choose first.
  for (size_t i = 0; i < places_.size(); ++i)
    if (const Blob& before = launch.allocations[i].before; !before.hashes().empty())
      places_[i].kept = closest_to(before, before.hashes().size() / 2);
  for (size_t i = 0; i < places_.size(); ++i) {
    const Blob& before = launch.allocations[i].before;
    if (before.hashes().empty() || places_[i].kept) continue;
    if (bytes + before.size() > kMostKeptBytes)
      places_[i].kept = closest_to(before, before.hashes().size());
    if (places_[i].kept) continue;
    places_[i].kept = &kept_.emplace_back(before.size());
    bytes += before.size();
  }
  // A launch on small buffers between two on a huge one must not drive that out.
  if (std::ranges::none_of(places_, [](const Place& place) { return place.kept; })) return;
  while (bytes > kMostKeptBytes && !is_in_use(kept_.front())) {
    bytes -= kept_.front().memory().bytes().size();
    kept_.pop_front();
  }
}

void Workspace::fill(const Job& job, bool catches_writes) {
  KeptMemory::watch({});
  places_.assign(job.launch.allocations.size(), {});
  own_.reset();
  // Pointers may have to be moved in any allocation, which the hashes would not show.
  if (job.launch.has_addresses())
    own_ = OwnAddresses::of(job.launch);
  else
    choose_kept(job.launch);
  for (KeptMemory& kept : kept_)
    if (!is_in_use(kept)) kept.put_aside();
  std::vector<KeptMemory*> watched;
  size_t plain = 0;
  for (size_t i = 0; i < places_.size(); ++i) {
    const Blob& before = job.launch.allocations[i].before;
    KeptMemory* kept = places_[i].kept;
    if (own_ && job.launch.allocations[i].address != 0) {
      places_[i].bytes = OwnAddresses::memory(job.launch.allocations[i]);
      copy_in_parallel(before.view(), places_[i].bytes.data());
      continue;
    }
    if (!kept) {
      if (plain_.size() == plain) plain_.emplace_back();
      FencedMemory& memory = plain_[plain++];
      memory.resize(before.size());
      memory.reset_margins();
      copy_in_parallel(before.view(), memory.bytes().data());
      places_[i] = {&memory, nullptr, memory.bytes()};
      continue;
    }
    places_[i] = {&kept->memory(), kept, kept->memory().bytes()};
    kept->fill(before);
    const Blob* expected = expected_of(job, i);
    if (!catches_writes)
      kept->expect_writes_anywhere();
    else if (expected && expected->hashes().size() == before.hashes().size())
      kept->expect_writes(differing_pages(before.hashes(), expected->hashes()));
    else
      kept->expect_writes({});
    if (catches_writes) watched.push_back(kept);
  }
  KeptMemory::watch(std::move(watched));
}

void Workspace::collect(const Job& job, JobDone& done) {
  if (own_) done.overruns = own_->overruns(job.launch);
  for (uint32_t i = 0; i < places_.size(); ++i) {
    const auto& [memory, kept, bytes] = places_[i];
    if (kept) kept->settle();
    auto [how, sent] = answer_for(
        {nullptr, {bytes.data(), bytes.size()}, {}, kept ? kept->hashes() : PageHashes()},
        job.launch.allocations[i].before, expected_of(job, i));
    done.memory.push_back(std::move(how));
    done.outcome.after.push_back(std::move(sent));
    if (!memory) continue;
    for (const std::optional<int64_t> offset : memory->overruns())
      if (offset) done.overruns.push_back({i, *offset});
  }
  done.outcome.status = Outcome::Status::completed;
}

}  // namespace clshadow
