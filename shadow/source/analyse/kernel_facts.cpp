#include "shadow/source/analyse/kernel_facts.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/analyse/atomics.h"
#include "shadow/source/analyse/exact_outputs.h"
#include "shadow/source/analyse/pointer_casts.h"
#include "shadow/source/parse/pointer_structs.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;
using Shape = TypeFacts::Shape;

void note_place(std::vector<Place>& places, const Place& place) {
  if (places.size() < 4 && std::ranges::count(places, place) == 0) places.push_back(place);
}

void read_call(KernelFacts& facts, const Node& call) {
  const std::string& name = call.name;
  if (is_barrier(call)) facts.has_barriers = true;
  if (name == "enqueue_kernel") facts.obstacle = Skip::device_enqueue;
  if (contains(name, "sub_group")) note_place(facts.sub_group_uses, call.place);
  if (contains(name, "sub_group") || contains(name, "work_group_") ||
      mentions("get_local_id get_group_id get_local_size get_num_groups get_local_linear_id "
               "get_enqueued_local_size",
               name))
    note_place(facts.group_uses, call.place);
}

// Moving a float about is exact on every device.
bool computes_with_floats(const Node& node) {
  const bool takes_floats = std::ranges::any_of(
      node.children, [](const Node& child) { return child.type.is_floating(); });
  if (node.kind == Kind::binary) return takes_floats && node.name != "=" && node.name != ",";
  if (node.kind == Kind::compound_assignment) return takes_floats;
  if (node.kind == Kind::cast || node.kind == Kind::implicit_cast)
    return takes_floats && node.type.is_floating() &&
           node.type.scalar != node.children[0].type.scalar;
  if (node.kind != Kind::call || !(takes_floats || node.type.is_floating())) return false;
  return contains(node.name, "half") ||
         !(node.name.starts_with("vload") || node.name.starts_with("vstore"));
}

void read_printing(KernelFacts& facts, const Syntax& syntax, const Node& call) {
  // A format that a macro or a variable holds may be anything.
  const std::string format = syntax.text_of(call.children.at(0));
  facts.prints = true;
  facts.prints_parts_of_lines |= !format.ends_with("\\n\"");
  facts.prints_addresses |= contains(format.starts_with('"') ? format : syntax.source, "%p");
}

Parameter read_parameter(const Syntax& syntax, const Node& node) {
  const bool is_pointer = node.type.shape == Shape::pointer || node.type.shape == Shape::array;
  const bool is_array = node.type.shape == Shape::array;
  return {
      .name = node.name,
      .shape = is_pointer ? Shape::pointer : node.type.shape,
      .space = is_array ? node.type.space : node.type.target_space,
      .is_const = node.type.target_is_const || node.type.target_space == Space::constant,
      .element =
          is_pointer ? element_as_used(syntax, node) : syntax.layouts[node.type.layout].element,
      .place = node.place,
      .has_atomics = is_pointer && reaches_atomics(syntax, node),
      .use = is_pointer || node.type.shape == Shape::image ? use_of(syntax, node) : PointerUse{}};
}

// For a struct that is passed as bytes, the variable that has its name and type.
const Node& as_declared(const Syntax& syntax, const Node& parameter) {
  const Node* declared = &parameter;
  if (parameter.name.starts_with(kPassedAsBytes))
    walk(syntax.kernel(), [&](const Node& node, const Ancestors& /*above*/) {
      if (declared == &parameter && node.kind == Kind::variable &&
          node.name == parameter.name.substr(kPassedAsBytes.size()))
        declared = &node;
    });
  return *declared;
}

bool is_mutable_global(const Node& variable) {
  return variable.type.space == Space::global && !variable.type.is_const;
}

// The tree does not tell size_t from ulong, so any 64-bit integer counts. The exceptions are a
// work-item function that is at once narrowed or used as an index, and a built-in's offset.
bool may_show_address_bits(const Node& node, const Ancestors& above) {
  if (!node.type.is_integer() || scalar_size(node.type.scalar) < 8) return false;
  const Node* user = user_of(above);
  if (!user) return true;
  if (node.kind == Kind::implicit_cast) return user->kind != Kind::call;
  if (node.kind != Kind::call || !node.name.starts_with("get_")) return true;
  return user->kind != Kind::subscript && user->kind != Kind::cast &&
         user->kind != Kind::variable && user->kind != Kind::call && user->name != "=";
}

bool may_depend_on_address_bits(const Layout& layout) {
  return layout.record && (!layout.element.pointers.empty() ||
                           std::ranges::any_of(layout.element.slots, [](const Slot& slot) {
                             return slot.scalar == Scalar::i64 || slot.scalar == Scalar::u64;
                           }));
}

// What decides how far the shadow's arithmetic stands for the primary's.
void read_arithmetic(const Syntax& syntax, KernelFacts& facts) {
  // CLK_NORMALIZED_COORDS_TRUE and CLK_FILTER_LINEAR in clang's header.
  constexpr uint32_t kNormalized = 0x1;
  constexpr uint32_t kLinear = 0x20;
  for (const uint32_t sampler : syntax.samplers) {
    if ((sampler & kNormalized) != 0) facts.normalizes_coordinates = true;
    if ((sampler & kLinear) != 0) facts.filters_linearly = true;
  }
  facts.may_show_address_bits = facts.makes_numbers_of_pointers ||
                                std::ranges::any_of(syntax.layouts, may_depend_on_address_bits);
  walk(syntax, [&](const Node& node, const Ancestors& above) {
    if (may_show_address_bits(node, above)) facts.may_show_address_bits = true;
    if (!computes_with_floats(node)) return;
    facts.computes_with_floats = true;
    if (node.type.is_floating() && node.type.scalar == Scalar::f16) facts.computes_with_half = true;
  });
  if (!facts.computes_with_floats) return;
  const std::vector<bool> exact = exact_outputs(syntax);
  for (size_t i = 0; i < exact.size(); ++i) facts.parameters[i].is_exact = exact[i];
}

// A variable can be set and read from outside only by its name.
void read_variables(const Syntax& syntax, KernelFacts& facts) {
  for (const Node& variable : syntax.program_variables) {
    if (!is_mutable_global(variable)) continue;
    facts.variables.push_back({variable.name, variable.type.size});
    if (variable.type.shape == Shape::pointer || variable.type.size == 0 ||
        !syntax.layouts[variable.type.layout].element.pointers.empty())
      facts.obstacle = Skip::program_variables;
  }
}

bool makes_global_pointer(const Syntax& syntax, const Node& node) {
  const TypeFacts& type = node.type;
  if (node.kind != Kind::cast || type.shape != Shape::pointer || node.children.empty() ||
      type.target_space == Space::private_memory || type.target_space == Space::local)
    return false;
  return node.children.back().type.is_integer() ||
         !syntax.layouts[type.layout].element.pointers.empty();
}

bool compares_pointers(const Node& node) {
  return node.kind == Kind::binary && node.type.is_integer() &&
         std::ranges::all_of(node.children,
                             [](const Node& side) { return side.type.shape == Shape::pointer; });
}

}  // namespace

KernelFacts read_facts(const Syntax& syntax) {
  KernelFacts facts;
  for (const Node* node : syntax.kernel().parameters()) {
    const Parameter& parameter =
        facts.parameters.emplace_back(read_parameter(syntax, as_declared(syntax, *node)));
    if (parameter.shape == Shape::pipe) facts.obstacle = Skip::pipe;
    if (parameter.shape == Shape::queue) facts.obstacle = Skip::device_enqueue;
    if (!parameter.element.pointers.empty() && parameter.space != Space::local)
      facts.is_given_stored_pointers = facts.may_follow_pointers = true;
  }
  for (const Layout& layout : syntax.layouts) facts.types.push_back(layout.element);
  read_variables(syntax, facts);
  walk(syntax, [&](const Node& node, const Ancestors& above) {
    if (node.kind == Kind::call && !syntax.function_named(node.name)) read_call(facts, node);
    if (node.kind == Kind::cast && node.type.is_integer() && !node.children.empty() &&
        node.children.back().type.shape == Shape::pointer)
      facts.makes_numbers_of_pointers = true;
    if (node.kind == Kind::call && node.name == "printf") read_printing(facts, syntax, node);
    if (node.kind == Kind::assembly) facts.obstacle = Skip::inline_assembly;
    if (node.kind == Kind::variable && node.type.space == Space::local)
      facts.locals.push_back({node.name, node.type.size, syntax.layouts[node.type.layout].element,
                              node.place, above[0] == &syntax.kernel() ? "" : above[0]->name});
    if (node.kind == Kind::variable && node.is_static && is_mutable_global(node))
      facts.obstacle = Skip::program_variables;
    facts.compares_pointers |= compares_pointers(node);
    facts.may_follow_pointers |= makes_global_pointer(syntax, node);
  });
  read_arithmetic(syntax, facts);
  read_atomics(syntax, facts);
  return facts;
}

}  // namespace clshadow
