#include "shadow/source/parse/clang_types.h"

#include <algorithm>

#include "shadow/model/launch.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Shape = TypeFacts::Shape;

constexpr size_t kMostSlots = size_t{1} << 17;

CXType plain(CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Atomic) return plain(clang_Type_getValueType(type));
  if (type.kind == CXType_Enum)
    return plain(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  return type;
}

uint64_t size_of(CXType type) {
  return static_cast<uint64_t>(std::max(clang_Type_getSizeOf(type), 0LL));
}

uint64_t alignment_of(CXType type) {
  return static_cast<uint64_t>(std::max(clang_Type_getAlignOf(type), 1LL));
}

bool is_array(CXType type) {
  return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

std::optional<Scalar> scalar_of(CXType type) {
  switch (type.kind) {
    case CXType_Char_S:
    case CXType_SChar: return Scalar::i8;
    case CXType_Bool:
    case CXType_Char_U:
    case CXType_UChar: return Scalar::u8;
    case CXType_Short: return Scalar::i16;
    case CXType_UShort: return Scalar::u16;
    case CXType_Int: return Scalar::i32;
    case CXType_UInt: return Scalar::u32;
    case CXType_Long:
    case CXType_LongLong: return Scalar::i64;
    case CXType_ULong:
    case CXType_ULongLong: return Scalar::u64;
    case CXType_Half:
    case CXType_Float16: return Scalar::f16;
    case CXType_Float: return Scalar::f32;
    case CXType_Double: return Scalar::f64;
    default: return std::nullopt;
  }
}

// clang_getAddressSpace fails on types that have none, so read the spelling. The last qualifier
// outside any pointer's target is the object's own.
Space space_of(CXType type) {
  std::string spelling = take_string(clang_getTypeSpelling(type));
  if (const size_t star = spelling.rfind('*'); star != std::string::npos) spelling.erase(0, star);
  if (contains(spelling, "__global")) return Space::global;
  if (contains(spelling, "__local")) return Space::local;
  if (contains(spelling, "__constant")) return Space::constant;
  return contains(spelling, "__generic") ? Space::generic : Space::private_memory;
}

std::string unqualified_name(CXType type) {
  std::vector<std::string_view> words;
  const std::string spelling = take_string(clang_getTypeSpelling(type));
  for (const std::string_view word : split(spelling, ' '))
    if (!mentions("const volatile __global __local __constant __private __generic", word))
      words.push_back(word);
  return join(words, " ");
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      record,
      [](CXCursor field, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  return fields;
}

uint64_t offset_of(CXCursor field) {
  return static_cast<uint64_t>(std::max(clang_Cursor_getOffsetOfField(field), 0LL)) / 8;
}

// An element, and the types that its pointers point to.
struct ReadElement : ElementType {
  std::vector<CXType> targets;
};

void add_slots(ReadElement& element, CXType type, const std::string& path, uint64_t offset);

std::string member_path(const std::string& path, CXCursor field) {
  const std::string name = take_string(clang_getCursorSpelling(field));
  return name.empty() || !std::ranges::all_of(name, is_identifier_char) ? path
                                                                        : cat(path, '.', name);
}

// Nothing says which member is in use, so only the bytes that every member has are values. They
// are compared as the smallest member, and as an integer if there is a choice.
void add_union_slots(ReadElement& element, CXType type, const std::string& path, uint64_t offset) {
  std::optional<std::pair<uint64_t, bool>> best;
  CXCursor chosen{};
  for (const CXCursor& field : fields_of(type)) {
    ReadElement member;
    add_slots(member, clang_getCursorType(field), "", 0);
    uint64_t value_bytes = 0;
    for (const Slot& slot : member.slots) value_bytes += scalar_size(slot.scalar);
    const std::pair rank{value_bytes,
                         std::ranges::any_of(member.slots, is_floating, &Slot::scalar)};
    if (best && best->first != value_bytes) element.incomplete = true;
    if (!best || rank < *best) std::tie(best, chosen) = std::pair{rank, field};
  }
  if (best) add_slots(element, clang_getCursorType(chosen), member_path(path, chosen), offset);
}

void add_slots(ReadElement& element, CXType type, const std::string& path, uint64_t offset) {
  type = plain(type);
  if (element.slots.size() + element.pointers.size() > kMostSlots) return;
  if (const auto scalar = scalar_of(type)) {
    element.slots.push_back({path, static_cast<uint32_t>(offset), *scalar});
  } else if (type.kind == CXType_ExtVector) {
    const Scalar lane = scalar_of(plain(clang_getElementType(type))).value_or(Scalar::u8);
    for (const Slot& slot :
         vector_type(lane, static_cast<uint32_t>(clang_getNumElements(type))).slots)
      element.slots.push_back(
          {path + slot.path, static_cast<uint32_t>(offset + slot.offset), lane});
  } else if (type.kind == CXType_ConstantArray) {
    const CXType item = clang_getArrayElementType(type);
    for (long long i = 0; i < clang_getArraySize(type) && element.slots.size() <= kMostSlots; ++i)
      add_slots(element, item, cat(path, '[', i, ']'),
                offset + static_cast<uint64_t>(i) * size_of(item));
  } else if (type.kind == CXType_Pointer) {
    element.pointers.push_back({path, static_cast<uint32_t>(offset)});
    element.targets.push_back(clang_getPointeeType(type));
  } else if (type.kind == CXType_Record &&
             clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl) {
    add_union_slots(element, type, path, offset);
  } else if (type.kind == CXType_Record) {
    for (const CXCursor& field : fields_of(type))
      add_slots(element, clang_getCursorType(field), member_path(path, field),
                offset + offset_of(field));
  }
}

RecordLayout record_of(CXType type) {
  const CXCursor declaration = clang_getTypeDeclaration(type);
  RecordLayout record{.size = size_of(type),
                      .alignment = alignment_of(type),
                      .place = place_of(clang_getCursorLocation(declaration))};
  const std::string name = unqualified_name(type);
  if (clang_getCursorSemanticParent(declaration).kind == CXCursor_TranslationUnit &&
      !contains(name, "("))
    record.name = name;
  for (const CXCursor& field : fields_of(type))
    if (const std::string path = member_path("", field); !path.empty())
      record.fields.push_back({path.substr(1), offset_of(field)});
  return record;
}

Shape opaque_shape(CXType type) {
  if (type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLImage3dRW) return Shape::image;
  switch (type.kind) {
    case CXType_OCLSampler: return Shape::sampler;
    case CXType_OCLQueue: return Shape::queue;
    case CXType_Pipe: return Shape::pipe;
    case CXType_Record: return Shape::record;
    default: return is_array(type) ? Shape::array : Shape::other;
  }
}

}  // namespace

std::string take_string(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters ? characters : "";
  clang_disposeString(text);
  return copy;
}

Place place_of(CXSourceLocation location) {
  CXString file{};
  Place place;
  clang_getPresumedLocation(location, &file, &place.line, nullptr);
  place.header = take_string(file);
  if (place.header == kMainFile) place.header.clear();
  return place;
}

uint32_t TypeReader::layout_of(CXType type) {
  type = plain(type);
  while (is_array(type)) type = plain(clang_getArrayElementType(type));
  const std::string name = unqualified_name(type);
  const auto [known, is_new] =
      layout_by_name_.try_emplace(name, static_cast<uint32_t>(layouts_.size()));
  if (!is_new) return known->second;

  Layout& layout = layouts_.emplace_back();
  ReadElement element;
  element.size = size_of(type);
  add_slots(element, type, "", 0);
  if (type.kind == CXType_Record) layout.record = record_of(type);
  if (element.size == 0 || element.size > UINT32_MAX || element.slots.size() > kMostSlots ||
      type.kind == CXType_Void) {
    const bool uniform =
        !element.slots.empty() && std::ranges::all_of(element.slots, [&](const Slot& slot) {
          return slot.scalar == element.slots[0].scalar;
        });
    element = {scalar_type(uniform ? element.slots[0].scalar : Scalar::u8)};
  } else if (layout.record || element.slots.empty()) {
    element.name = name;
  } else {
    const size_t lanes = element.slots.size();
    element.name = cat(scalar_name(element.slots[0].scalar), lanes > 1 ? cat(lanes) : "");
  }
  for (size_t i = 0; i < element.pointers.size(); ++i)
    element.pointers[i].target = layout_of(element.targets[i]);
  layouts_[known->second].element = element;
  return known->second;
}

TypeFacts TypeReader::facts_of(CXType type) {
  if (type.kind == CXType_Invalid) return {};
  const CXType canonical = clang_getCanonicalType(type);
  if (const auto known = facts_.find(canonical.data[0]); known != facts_.end())
    return known->second;

  const CXType value = plain(canonical);
  TypeFacts facts{.shape = opaque_shape(value), .space = space_of(canonical)};
  const bool is_vector = value.kind == CXType_ExtVector;
  if (const auto scalar = scalar_of(is_vector ? plain(clang_getElementType(value)) : value)) {
    facts.shape = is_vector ? Shape::vector : Shape::scalar;
    facts.scalar = *scalar;
    facts.lanes = is_vector ? static_cast<uint32_t>(clang_getNumElements(value)) : 1;
  }
  facts.is_const = clang_isConstQualifiedType(canonical) != 0;
  if (value.kind == CXType_Pointer) {
    const CXType target = clang_getCanonicalType(clang_getPointeeType(value));
    facts.shape = Shape::pointer;
    facts.size = sizeof(void*);
    facts.target_space = space_of(target);
    facts.target_is_const = clang_isConstQualifiedType(target) != 0;
    if (target.kind != CXType_FunctionProto && target.kind != CXType_FunctionNoProto)
      facts.layout = layout_of(target);
  } else if (facts.is_number() || facts.shape == Shape::record || facts.shape == Shape::array) {
    facts.size = size_of(value);
    facts.layout = layout_of(value);
  }
  return facts_[canonical.data[0]] = facts;
}

}  // namespace clshadow
