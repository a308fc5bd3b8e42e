#include "shadow/engine/run/launch_state.h"

#include "shadow/model/groups.h"
#include "shadow/system/parallel.h"
#include "shadow/system/shareable.h"

namespace clshadow::engine {

namespace {

void move_pointers(std::span<char> bytes, const AddressMap& recorded,
                   std::span<const uint64_t> starts, PointerReading::Border border,
                   const ByteSet& numbers) {
  using Border = PointerReading::Border;
  auto number = numbers.ranges.begin();
  // The last pointer that led to within an allocation: the offset behind it, and that allocation.
  std::pair<uint64_t, uint32_t> last{UINT64_MAX, 0};
  recorded.scan({bytes.data(), bytes.size()}, [&](uint64_t at, AddressMap::Hit hit) {
    while (number != numbers.ranges.end() && number->end <= at) ++number;
    if (number != numbers.ranges.end() && number->start <= at) return;
    const auto end =
        border == Border::start ? std::nullopt : recorded.find_end(load<uint64_t>(&bytes[at]));
    if (end && border == Border::unrecorded && end->place == hit.place) return;
    if (end && border != Border::unrecorded &&
        (border == Border::end || last == std::pair(at, end->place)))
      hit = *end;
    else
      last = {at + sizeof(uint64_t), hit.place};
    const uint64_t moved = starts[hit.place] + hit.offset;
    std::memcpy(&bytes[at], &moved, sizeof moved);
  });
}

}  // namespace

Mapping fresh_memory(uint64_t bytes) {
  Mapping memory(std::max<uint64_t>(bytes, 1));
  if (!memory) throw NotCovered("the engine ran out of memory");
  prefer_huge_pages({memory.data(), memory.size()});
  return memory;
}

Triple size_of_group(const Range& range, const Triple& group) {
  Triple size{};
  for (size_t d = 0; d < 3; ++d)
    size[d] = std::min(range.local[d], range.global[d] - group[d] * range.local[d]);
  return size;
}

bool has_fixed_width(const Launch& launch) {
  return !launch.program->spirv.empty() && launch.sub_group_width != 0;
}

LaunchState::LaunchState(const Kernel& compiled, const EngineJob& asked, unsigned threads)
    : kernel(compiled),
      job(asked),
      range(asked.launch.range),
      format(volume(range.groups()), volume(range.local)),
      sub_group_width(kernel.required_sub_group_width != 0 ? kernel.required_sub_group_width
                      : has_fixed_width(asked.launch)      ? asked.launch.sub_group_width
                                                           : asked.options.sub_group_width),
      is_parallel(threads > 1),
      may_hold_pointers(asked.launch.has_addresses() || asked.launch.lacks_memory),
      recorded(asked.launch),
      objects(kernel.objects.size()),
      cells(objects.size()),
      images(objects.size()),
      storage_(asked.launch.allocations.size(), kNullObject),
      pointers_(asked.launch.arguments.size()) {
  if (kernel.order_matters) hand_overs.emplace(format.whole_group());
  if (kernel.is_traced) trace.emplace(kernel, job);
  for (size_t i = 0; i < objects.size(); ++i)
    objects[i] = {.data = const_cast<char*>(kernel.objects[i].constant_data),
                  .size = kernel.objects[i].variable.size};
  for (size_t i = 0; i < pointers_.size(); ++i) {
    const Argument& argument = job.launch.arguments[i];
    const uint32_t object = kernel.parameter_objects[i];
    if (argument.kind == Argument::Kind::value &&
        (object == kNullObject || objects[object].size > 0)) {
      if (object != kNullObject) objects[object].data = const_cast<char*>(argument.value.data());
      arguments.push_back(argument.value.data());
    } else {
      pointers_[i] = pointer_for(i);
      arguments.push_back(reinterpret_cast<const char*>(&pointers_[i]));
    }
  }
  for (uint32_t i = 0; i < objects.size(); ++i)
    if (const std::optional<uint32_t> place = kernel.objects[i].variable.allocation)
      bind_memory(i, {.allocation = *place, .size = job.launch.allocations[*place].before.size()});
  if (job.launch.has_addresses()) move_stored_pointers();
}

std::vector<uint64_t> LaunchState::starts() const {
  std::vector<uint64_t> all;
  all.reserve(storage_.size());
  for (const uint32_t object : storage_) all.push_back(address_of(object));
  return all;
}

// They become pointers like any other, which know their object.
void LaunchState::move_stored_pointers() {
  const std::vector<uint64_t> ours = starts();
  const auto& [border, numbers] = job.options.pointers;
  const ByteSet none;
  for (size_t i = 0; i < storage_.size(); ++i)
    if (const Allocation& allocation = job.launch.allocations[i];
        storage_[i] != kNullObject && !allocation.image)
      move_pointers({objects[storage_[i]].data, allocation.before.size()}, recorded, ours, border,
                    i < numbers.size() ? numbers[i] : none);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& given = job.launch.arguments[i].value;
    if (given.empty() || arguments[i] != given.data()) continue;
    std::string& value = values_.emplace_back(given);
    move_pointers(value, recorded, ours, border, none);
    arguments[i] = value.data();
    if (const uint32_t object = kernel.parameter_objects[i]; object != kNullObject)
      objects[object].data = value.data();
  }
}

uint64_t LaunchState::pointer_for(size_t parameter) {
  const Argument& argument = job.launch.arguments[parameter];
  const uint32_t object = kernel.parameter_objects[parameter];
  if (argument.kind == Argument::Kind::sampler) return sampler_bits(argument.sampler);
  if (kernel.objects[object].variable.space == Space::local) {
    objects[object].size = argument.size;
    return address_of(object);
  }
  if (argument.kind != Argument::Kind::memory) return address_of(kNullObject);
  bind_memory(object, argument);
  // A kernel can tell that two arguments are the same buffer.
  for (const uint32_t twin : kernel.parameter_objects)
    if (objects[twin].data == objects[object].data && objects[twin].size == objects[object].size)
      return address_of(twin) + argument.offset;
  return 0;
}

// What lies before an argument's start is left within reach: it may be a pointer into SVM.
void LaunchState::bind_memory(uint32_t object, const Argument& argument) {
  const Allocation& allocation = job.launch.allocations[argument.allocation];
  uint32_t& first = storage_[argument.allocation];
  if (first == kNullObject) {
    first = object;
    Object storage = kernel.objects[object];
    const auto allocate = [&](uint64_t bytes) {
      return memory_.emplace_back(fresh_memory(bytes)).data();
    };
    objects[object].data = const_cast<char*>(allocation.before.data());
    if (allocation.image)
      storage.granule = 1U << std::countr_zero(allocation.image->pixel_bytes | 16);
    if (storage.is_written || job.launch.has_addresses()) {
      copy_onto_zeros(allocation.before.view(), allocation.before.hashes(),
                      objects[object].data = allocate(allocation.before.size()));
      cells[object] = cells_for(storage, allocation.before.size(), allocate);
    }
  }
  objects[object] = {objects[first].data, nullptr, argument.offset + argument.size,
                     argument.offset};
  cells[object] = cells[first];
  if (allocation.image) images[object].emplace(*allocation.image);
}

Cells LaunchState::cells_for(const Object& storage, uint64_t size,
                             const std::function<char*(uint64_t)>& allocate) const {
  const auto list = [&](bool is_needed) {
    return is_needed
               ? reinterpret_cast<Stamp*>(allocate((size / storage.granule + 1) * sizeof(Stamp)))
               : nullptr;
  };
  return {list(storage.is_written), list(storage.is_written && storage.has_checked_reads),
          list(storage.has_atomics), std::countr_zero(storage.granule),
          storage.variable.space == Space::local};
}

WorkItem LaunchState::work_item(const Moment& moment) const {
  if (moment.item == format.whole_group()) return {moment.group, kWholeGroup};
  const Triple size = size_of_group(range, group_at(moment.group, range.groups()));
  return {moment.group,
          static_cast<uint32_t>(linear_index(group_at(moment.item, size), range.local))};
}

Step LaunchState::step_at(uint32_t site, const Moment& moment) const {
  const Site& facts = kernel.sites[site];
  return {facts.action, work_item(moment), facts.places, facts.function};
}

std::optional<Step> LaunchState::last_writer(const Address& address) const {
  const Cells& of_memory = cells[storage_.at(address.allocation)];
  for (const Stamp* list : {of_memory.atomics, of_memory.writes})
    if (const Stamp stamp = list ? list[address.offset >> of_memory.granule_shift] : 0; stamp != 0)
      return step_at(kernel.stamped_sites[StampFormat::site_of(stamp)], format.moment_of(stamp));
  return std::nullopt;
}

std::vector<Blob> LaunchState::output() const {
  const std::vector<Allocation>& allocations = job.launch.allocations;
  AddressMap ours;
  std::vector<uint64_t> addresses;
  for (uint32_t i = 0; i < storage_.size(); ++i) {
    addresses.push_back(allocations[i].address);
    if (addresses[i] != 0) ours.add(i, address_of(storage_[i]), allocations[i].before.size());
  }
  std::vector<Blob> after(storage_.size());
  for (size_t i = 0; i < storage_.size(); ++i) {
    if (!kernel.objects[storage_[i]].is_written) continue;
    char* bytes = objects[storage_[i]].data;
    const std::string_view before = allocations[i].before.view();
    ours.scan({bytes, before.size()}, [&](uint64_t at, const AddressMap::Hit& hit) {
      const uint64_t address = addresses[hit.place] + hit.offset;
      if (load<uint64_t>(bytes + at) != load<uint64_t>(&before[at]))
        std::memcpy(bytes + at, &address, sizeof address);
    });
    const std::string_view result(bytes, before.size());
    after[i] = allocations[i].before.hashes().empty() ? shareable(result)
                                                      : shareable(result, hashes_of(result));
  }
  return after;
}

}  // namespace clshadow::engine
