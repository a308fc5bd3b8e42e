// Faults that the source shows without being run.

#include <algorithm>

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

std::optional<Fault> local_in_called_kernel(const Syntax& syntax,
                                            const std::vector<DeclaredLocal>& locals) {
  const auto local = std::ranges::find_if(
      locals, [](const DeclaredLocal& one) { return !one.called_kernel.empty(); });
  if (local == locals.end()) return std::nullopt;
  std::vector<Place> places{local->place};
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (node.kind == Kind::call && node.name == local->called_kernel) places.push_back(node.place);
  });
  return Fault{
      Cause::local_in_called_kernel,
      cat("kernel `", local->called_kernel, "` declares `__local ", local->name, "` at ",
          local->place.text(), " and is called at ", places.back().text(),
          "; OpenCL leaves the result to each driver"),
      cat("Declare `", local->name,
          "` in the kernel that the host launches, and pass it down as a __local pointer."),
      places};
}

// The variable whose memory an expression names or points to.
const Node* variable_in(const Node& wrapped) {
  const Node& node = wrapped.unwrapped();
  if (node.kind == Kind::reference) return &node;
  const bool passes_on = node.kind == Kind::cast || node.kind == Kind::subscript ||
                         node.kind == Kind::member ||
                         (node.kind == Kind::unary && (node.name == "*" || node.name == "&"));
  return passes_on && !node.children.empty() ? variable_in(node.children[0]) : nullptr;
}

// The variable defined const that a reference is, or that a caller passes for it.
const Node* const_object_behind(const Syntax& syntax, const Node& reference, const Node& function) {
  const std::vector<const Node*> parameters = function.parameters();
  const auto parameter = std::ranges::find(parameters, reference.identity, &Node::identity);
  const auto index = static_cast<size_t>(parameter - parameters.begin());
  std::vector<uint32_t> candidates{reference.identity};
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (parameter != parameters.end() && node.kind == Kind::call && node.name == function.name &&
        index < node.children.size())
      if (const Node* passed = variable_in(node.children[index]))
        candidates.push_back(passed->identity);
  });
  const Node* found = nullptr;
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (node.kind == Kind::variable && node.type.is_const &&
        node.type.shape != TypeFacts::Shape::pointer &&
        std::ranges::count(candidates, node.identity) > 0)
      found = &node;
  });
  return found;
}

std::optional<Fault> write_to_const(const Syntax& syntax) {
  std::optional<Fault> found;
  walk(syntax, [&](const Node& node, const Ancestors& above) {
    const Node* target = node.is_assignment() ? variable_in(node.children[0]) : nullptr;
    // The compiler refuses such a write unless a cast hides it.
    const bool is_hidden = target && target != &node.children[0].unwrapped() &&
                           (target->type.is_const || target->type.target_is_const);
    const bool is_conditional = std::ranges::count(above, Kind::branch, &Node::kind) > 0;
    const Node* object =
        is_hidden && !is_conditional ? const_object_behind(syntax, *target, *above[0]) : nullptr;
    if (object && !found)
      found = Fault{
          Cause::undefined_behavior,
          cat(node.place.text(), " casts const away and writes to `", object->name, "`, which ",
              object->place.text(), " defines const; a compiler may keep using its first value"),
          cat("Remove const from `", object->name, "`, and the cast."),
          {node.place, object->place}};
  });
  return found;
}

}  // namespace

KernelResult examine_source(const Subject& subject) {
  KernelResult result;
  if (const Syntax* syntax = subject.model->syntax())
    for (const std::optional<Fault>& fault :
         {local_in_called_kernel(*syntax, subject.model->facts().locals), write_to_const(*syntax)})
      if (fault) result.faults.push_back(*fault);
  return result;
}

}  // namespace clshadow
