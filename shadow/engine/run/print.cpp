// printf, with OpenCL's vector conversions.

#include <algorithm>
#include <bit>
#include <cstdio>

#include "shadow/engine/run/memory.h"
#include "shadow/execute/job.h"
#include "shadow/model/text.h"

namespace clshadow::engine {
namespace {

std::string_view string_at(const Group& group, uint64_t address) {
  const uint64_t object = object_at(address);
  if (object >= group.launch.kernel.objects.size()) return {};
  const ObjectState& state = group.objects[object];
  const uint64_t position = address - address_of(static_cast<uint32_t>(object));
  if (!state.data || position >= state.size) return {};
  const std::string_view rest(state.data + position, state.size - position);
  return rest.substr(0, rest.find('\0'));
}

template <class T>
std::string formatted(const std::string& format, T value) {
  std::string text(
      static_cast<size_t>(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0)), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

// `head` is the flags, width and precision, and `length` the vector and length modifiers.
std::string lane_text(const Group& group, const std::string& head, std::string_view length,
                      char conversion, uint64_t value, uint64_t bits) {
  if (conversion == 's') return formatted(head + 's', std::string(string_at(group, value)).c_str());
  if (conversion == 'p') return formatted("%#lx", value);
  if (conversion == 'c') return formatted(head + 'c', static_cast<int>(value));
  if (contains("fFeEgGaA", {&conversion, 1}))
    return formatted(head + conversion, std::bit_cast<double>(value));
  if (length.ends_with('h')) bits = length.ends_with("hh") ? 8 : 16;
  const uint64_t unused = 64 - std::clamp<uint64_t>(bits, 1, 64);
  if (conversion == 'd' || conversion == 'i')
    return formatted(head + "ld", static_cast<int64_t>(value << unused) >> unused);
  return contains("ouxX", {&conversion, 1})
             ? formatted(cat(head, 'l', conversion), value << unused >> unused)
             : "";
}

}  // namespace

void hook::print(GroupState* state, uint64_t format, const PrintedValue* values, uint64_t count) {
  Group& group = group_of(state);
  std::string text;
  for (std::string_view rest = string_at(group, format); !rest.empty();) {
    const size_t start = std::min(rest.find('%'), rest.size());
    text += rest.substr(0, start);
    const size_t length = rest.find_first_not_of("-+ #0123456789.", start + 1);
    const size_t end = rest.find_first_not_of("vhl0123456789", length);
    if (end == std::string_view::npos) break;
    if (rest[end] == '%') {
      text += '%';
    } else if (count > 0) {
      for (size_t i = 0; i < values->lanes; ++i)
        text +=
            (i > 0 ? "," : "") + lane_text(group, std::string(rest.substr(start, length - start)),
                                           rest.substr(length, end - length), rest[end],
                                           values->values.at(i), values->bits);
      ++values;
      --count;
    }
    rest.remove_prefix(end + 1);
  }
  const std::lock_guard lock(group.launch.print_mutex);
  if (group.launch.printed.size() < kMostPrintedBytes) group.launch.printed += text;
}

}  // namespace clshadow::engine
