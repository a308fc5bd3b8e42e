#include "shadow/source/spirv/module.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "shadow/model/text.h"
#include "shadow/system/mapping.h"

namespace clshadow::spirv {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr size_t kMostSlotsRead = size_t{1} << 17;
constexpr int kDeepestType = 64;

std::optional<Scalar> scalar_in(const Instruction& type) {
  const uint32_t bits = type[0];
  if (!std::has_single_bit(bits) || bits < 8 || bits > 64) return std::nullopt;
  // Kernels' integers have no sign. Bytes are seldom signed, and the others mostly are.
  constexpr std::array kIntegers{Scalar::u8, Scalar::i16, Scalar::i32, Scalar::i64};
  constexpr std::array kFloats{Scalar::u8, Scalar::f16, Scalar::f32, Scalar::f64};
  const auto index = static_cast<size_t>(std::countr_zero(bits) - 3);
  if (type.op == spv::OpTypeInt) return kIntegers.at(index);
  return type.op == spv::OpTypeFloat ? std::optional(kFloats.at(index)) : std::nullopt;
}

}  // namespace

std::string Instruction::text(size_t from) const {
  if (from >= operands.size()) return {};
  const auto* start = reinterpret_cast<const char*>(&operands[from]);
  return {start, strnlen(start, (operands.size() - from) * sizeof(uint32_t))};
}

Module::Module(std::string_view bytes) : words_(bytes.size() / sizeof(uint32_t)) {
  bytes.copy(reinterpret_cast<char*>(words_.data()), words_.size() * sizeof(uint32_t));
  if (words_.empty() || words_[0] != spv::MagicNumber) return;
  for (size_t at = kHeaderWords, size = 0; at < words_.size(); at += size) {
    size = words_[at] >> spv::WordCountShift;
    Instruction one{static_cast<spv::Op>(words_[at] & spv::OpCodeMask)};
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(one.op, &has_result, &has_type);
    const size_t lead = 1 + (has_result ? 1 : 0) + (has_type ? 1 : 0);
    if (size < lead || size > words_.size() - at) return;
    if (has_type) one.type = words_[at + 1];
    if (has_result) definitions_[one.result = words_[at + lead - 1]] = instructions_.size();
    one.operands = std::span(words_).subspan(at + lead, size - lead);
    add(one);
  }
}

void Module::add(const Instruction& one) {
  if (one.op == spv::OpName) names_[one[0]] = one.text(1);
  if (one.op == spv::OpEntryPoint) kernels_[one.text(2)] = one[1];
  if (one.op == spv::OpDecorate) decorations_.emplace(one[0], instructions_.size());
  if (one.op == spv::OpDecorate && one[1] == spv::DecorationLinkageAttributes) {
    if (one.operands.back() == spv::LinkageTypeImport)
      imports_[one[0]] = one.text(2);
    else
      exports_[one.text(2)] = one[0];
  }
  instructions_.push_back(one);
}

std::span<const uint32_t> Module::header() const {
  return std::span(words_).first(instructions_.empty() ? 0 : kHeaderWords);
}

uint32_t Module::kernel(const std::string& name) const {
  const auto found = kernels_.find(name);
  return found == kernels_.end() ? 0 : found->second;
}

std::span<const Instruction> Module::body(uint32_t function) const {
  if (definition(function).op != spv::OpFunction) return {};
  const auto rest = std::span(instructions_).subspan(definitions_.at(function) + 1);
  return {rest.begin(), std::ranges::find(rest, spv::OpFunctionEnd, &Instruction::op)};
}

const Instruction& Module::definition(uint32_t id) const {
  static constexpr Instruction kNothing;
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? kNothing : instructions_[found->second];
}

std::string Module::name_of(uint32_t id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? "" : found->second;
}

std::string Module::import_name_of(uint32_t id) const {
  const auto found = imports_.find(id);
  return found == imports_.end() ? "" : found->second;
}

uint32_t Module::exported(const std::string& name) const {
  const auto found = exports_.find(name);
  return found == exports_.end() ? 0 : found->second;
}

bool Module::is_decorated(uint32_t id, spv::Decoration how, std::optional<uint32_t> with) const {
  const auto [first, end] = decorations_.equal_range(id);
  return std::any_of(first, end, [&](const auto& entry) {
    const Instruction& one = instructions_[entry.second];
    return one[1] == how && (!with || one[2] == *with);
  });
}

Types::Extent Types::extent_of(uint32_t type, int depth) {
  const auto [known, is_new] = extents_.try_emplace(type);
  if (ElementType ignored; is_new) known->second = add(ignored, type, "", 0, depth);
  return known->second;
}

Types::Extent Types::add_members(ElementType& element, const Instruction& record,
                                 const std::string& path, uint64_t offset, int depth) {
  const bool is_packed = module_.is_decorated(record.result, spv::DecorationCPacked);
  Extent whole;
  for (size_t i = 0; i < record.operands.size(); ++i) {
    const Extent member = extent_of(record[i], depth + 1);
    const uint64_t alignment = is_packed ? 1 : member.alignment;
    const uint64_t start = round_up(whole.size, alignment);
    add(element, record[i], cat(path, ".field", i), offset + start, depth + 1);
    whole = {start + member.size, std::max(whole.alignment, alignment)};
  }
  return {round_up(whole.size, whole.alignment), whole.alignment};
}

Types::Extent Types::add(ElementType& element, uint32_t id, const std::string& path,
                         uint64_t offset, int depth) {
  const Instruction& type = module_.definition(id);
  if (depth > kDeepestType || element.slots.size() + element.pointers.size() > kMostSlotsRead ||
      offset > UINT32_MAX) {
    element.incomplete = true;
    return {};
  }
  const auto start = static_cast<uint32_t>(offset);
  if (type.op == spv::OpTypeStruct) return add_members(element, type, path, offset, depth);
  if (type.op == spv::OpTypePointer) {
    // Its target is read later, since it may hold this very type.
    element.pointers.push_back({path, start, type[1]});
    return {sizeof(uint64_t), sizeof(uint64_t)};
  }
  if (type.op == spv::OpTypeArray) {
    const Extent item = extent_of(type[0], depth + 1);
    const uint64_t count = module_.definition(type[1])[0];
    for (uint64_t i = 0; i < count && item.size > 0 && !element.incomplete; ++i)
      add(element, type[0], cat(path, '[', i, ']'), offset + i * item.size, depth + 1);
    return {item.size * count, item.alignment};
  }
  const bool is_vector = type.op == spv::OpTypeVector && type[1] >= 2 && type[1] <= 16;
  const std::optional<Scalar> scalar = scalar_in(is_vector ? module_.definition(type[0]) : type);
  if (!scalar) return {};
  const ElementType number = is_vector ? vector_type(*scalar, type[1]) : scalar_type(*scalar);
  for (const Slot& slot : number.slots)
    element.slots.push_back({path + slot.path, start + slot.offset, slot.scalar});
  if (depth == 0) element.name = number.name;
  return {number.size, number.size};
}

uint32_t Types::place_of(uint32_t type, int depth) {
  const auto [known, is_new] = places_.try_emplace(type, static_cast<uint32_t>(list_.size()));
  if (!is_new) return known->second;
  list_.push_back(scalar_type(Scalar::u8));
  ElementType element{.name = module_.name_of(type)};
  element.size = add(element, type, "", 0, 0).size;
  if (element.size == 0 || element.size > UINT32_MAX || element.incomplete || depth > kDeepestType)
    return known->second;
  if (element.name.empty()) element.name = "struct";
  for (PointerSlot& pointer : element.pointers)
    pointer.target = place_of(pointer.target, depth + 1);
  list_[known->second] = std::move(element);
  return known->second;
}

}  // namespace clshadow::spirv
