#include "shadow/source/analyse/same_kernel.h"

#include "shadow/model/text.h"

namespace clshadow {
namespace {

// The text of all that the kernel reaches, and what each typedef in it came to.
std::string outline_of(const Syntax& syntax) {
  std::string outline;
  for (const Node& function : syntax.functions) outline += syntax.text_of(function);
  for (const Node& variable : syntax.program_variables) outline += syntax.text_of(variable);
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    outline += cat(' ', node.type.size, ':', node.type.layout);
  });
  for (const Layout& layout : syntax.layouts)
    for (const Slot& slot : layout.element.slots)
      outline += cat(' ', scalar_name(slot.scalar), slot.path, '@', slot.offset);
  return outline;
}

}  // namespace

bool is_same_kernel(const Syntax& a, const Syntax& b) { return outline_of(a) == outline_of(b); }

}  // namespace clshadow
