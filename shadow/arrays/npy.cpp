#include "shadow/arrays/npy.h"

#include <algorithm>
#include <set>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

struct ArrayForm {
  // In Python's syntax.
  std::string type;
  std::vector<uint64_t> shape;
  // What is taken from each element, in order.
  std::vector<Slot> slots;
  uint64_t stride = 1;
};

std::string type_code(Scalar scalar) {
  const char kind = is_floating(scalar) ? 'f' : scalar_name(scalar)[0] == 'u' ? 'u' : 'i';
  return cat("'<", kind, scalar_size(scalar), '\'');
}

// `.flow[3]` becomes `flow_3`.
std::string field_list(const std::vector<Slot>& slots) {
  std::set<std::string> names;
  std::string list;
  for (const Slot& slot : slots) {
    std::string name = slot.path.substr(slot.path.starts_with('.') ? 1 : 0);
    std::erase(name, ']');
    std::ranges::replace_if(
        name, [](char c) { return (c & 0x80) != 0 || !is_identifier_char(c); }, '_');
    while (name.empty() || !names.insert(name).second) name += '_';
    list += cat("('", name, "', ", type_code(slot.scalar), "), ");
  }
  return cat('[', list, ']');
}

ArrayForm form_of(const View& view) {
  // NumPy refuses a longer header than 10,000 bytes.
  constexpr size_t kLongestFieldList = 9000;
  const ElementType& type = view.type;
  const Slot byte{.scalar = Scalar::u8};
  if (type.slots.empty() || view.size < type.size)
    return {type_code(Scalar::u8), {view.size}, {byte}};
  ArrayForm form{type_code(type.slots[0].scalar), {view.size / type.size}, type.slots, type.size};
  if (view.image) {
    const Triple& extent = view.image->extent;
    form.shape = {extent[2], extent[1], extent[0]};
    while (form.shape.size() > 1 && form.shape[0] == 1) form.shape.erase(form.shape.begin());
    if (type.slots[0].bits > 0) form.slots.resize(1);
  }
  const bool is_struct = !view.image && !type_named(type.name) && !type.slots[0].path.empty();
  if (const std::string fields = field_list(form.slots);
      is_struct && fields.size() <= kLongestFieldList) {
    form.type = fields;
    return form;
  }
  if (std::ranges::count(type.slots, type.slots[0].scalar, &Slot::scalar) != std::ssize(type.slots))
    return {type_code(Scalar::u8), {view.size}, {byte}};
  if (form.slots.size() > 1) form.shape.push_back(form.slots.size());
  return form;
}

}  // namespace

std::string npy_of(const View& view, const Memory& memory) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr size_t kAlignment = 64;
  const ArrayForm form = form_of(view);
  std::string header = cat("{'descr': ", form.type, ", 'fortran_order': False, 'shape': (",
                           join(form.shape, ", "), ",)}");
  while ((kMagic.size() + sizeof(uint16_t) + header.size() + 1) % kAlignment != 0) header += ' ';
  header += '\n';
  std::string file = cat(kMagic, bytes_of(static_cast<uint16_t>(header.size())), header);
  const std::string_view bytes = view.bytes(memory);
  for (uint64_t at = 0; at + form.stride <= bytes.size(); at += form.stride)
    for (const Slot& slot : form.slots)
      file += bytes.substr(at + slot.offset, scalar_size(slot.scalar));
  return file;
}

}  // namespace clshadow
