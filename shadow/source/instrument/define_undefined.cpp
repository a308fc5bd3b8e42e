// Gives the control block's pattern to variables that start unset, and to operations that OpenCL
// gives no result. If the output changes with the pattern, it depends on one of them.

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/instrument/site_table.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;
using Shape = TypeFacts::Shape;

bool is_set_by_neighbour(const Node& declaration, const Node& variable) {
  bool mentioned = false;
  walk(declaration, [&](const Node& node, const Ancestors& /*above*/) {
    mentioned = mentioned || (node.kind == Kind::reference && node.identity == variable.identity);
  });
  return mentioned;
}

std::string fill_variables(SiteTable& table, const Rewriting& at) {
  std::string text = at.text;
  for (const Node& variable : at.node.children) {
    if (variable.kind != Kind::variable || variable.has_initializer || variable.is_static) continue;
    const std::string extent = cat("(ulong)&", variable.name, ", sizeof ", variable.name, ", ");
    if (variable.type.space == Space::local) {
      text += cat(" __cs_region(__cs_who, ", extent, table.region_of(variable), ", true);");
    } else if (variable.type.shape != Shape::pointer && variable.type.size > 0 &&
               !is_set_by_neighbour(at.node, variable)) {
      const uint32_t site = table.add(Site::Kind::private_variable, variable);
      table.sites[site].related = table.uses_of(variable);
      // A plain assignment keeps a scalar in a register.
      if (variable.type.shape == Shape::scalar && variable.type.size >= 4)
        text += cat(' ', variable.name, " = as_", variable.type.spelling(), "((",
                    variable.type.size == 4 ? "uint" : "ulong",
                    ")(0x0101010101010101ul * __cs_pattern(", site, ")));");
      else
        text += cat(" __cs_fill(", extent, "__cs_pattern(", site, "));");
    }
  }
  return text;
}

bool is_constant(const Node& node) {
  return node.kind != Kind::reference && node.kind != Kind::call &&
         std::ranges::all_of(node.children, is_constant);
}

// `value` where `is_defined`, and else what `instead` makes of the pattern; lane by lane.
std::string unless_undefined(const TypeFacts& type, const std::string& is_defined,
                             const std::string& value, uint32_t site,
                             std::string_view instead = "$") {
  const std::string pattern =
      replace_all(std::string(instead), "$", cat("__cs_undefined(__cs_who, ", site, ')'));
  const std::string name = type.spelling();
  if (type.lanes == 1) return cat('(', is_defined, " ? ", value, " : (", name, ")(", pattern, "))");
  return cat("select((", name, ")((", scalar_name(type.scalar), ")(all(", is_defined,
             ") ? 0 : ", pattern, ")), ", value, ", convert_", name, '(', is_defined, "))");
}

// Vector division by zero does not trap in OpenCL, so both sides of a select may be worked out.
std::string guard_division(SiteTable& table, Rewriting& at) {
  const uint32_t site = table.add(Site::Kind::division, at.node);
  const bool assigns = at.node.kind == Kind::compound_assignment;
  const TypeFacts& facts = assigns ? at.node.children[1].type : at.node.type;
  const std::string type = facts.spelling();
  const std::string divisor = cat("__cs_divisor", site);
  const std::string declare =
      cat("const ", type, ' ', divisor, " = (", type, ")(", at.parts[1], "); ");
  const std::string is_defined = cat('(', divisor, " != (", type, ")(0))");
  if (assigns) {
    at.parts[1] = cat("({ ", declare,
                      unless_undefined(facts, is_defined, divisor, site, "1 | $ / 2"), "; })");
    return at.rejoined(table.syntax);
  }
  const std::string dividend = cat("__cs_dividend", site);
  return cat(
      "({ const ", type, ' ', dividend, " = (", type, ")(", at.parts[0], "); ", declare,
      unless_undefined(facts, is_defined, cat(dividend, ' ', at.node.name, ' ', divisor), site),
      "; })");
}

// `convert` is the conversion of `$`, for when the value fits.
std::string guard_conversion(SiteTable& table, const Rewriting& at, const std::string& convert) {
  const TypeFacts& from = at.node.children.back().type;
  const TypeFacts& to = at.node.type;
  const uint32_t site = table.add(Site::Kind::conversion, at.node);
  const bool is_signed = !scalar_name(to.scalar).starts_with('u');
  const std::string as_scalar = cat('(', scalar_name(from.scalar), ')');
  const std::string limit =
      cat(as_scalar, "0x1p", scalar_size(to.scalar) * 8 - (is_signed ? 1 : 0), 'f');
  const std::string value = cat("__cs_converted", site);
  const std::string above_least =
      is_signed ? cat("trunc(", value, ") >= -", limit) : cat(value, " > ", as_scalar, "-1");
  const std::string fits = cat("((", above_least, ") && (", value, " < ", limit, "))");
  return cat("({ const ", from.spelling(), ' ', value, " = ", at.parts.back(), "; ",
             unless_undefined(to, fits, replace_all(convert, "$", value), site), "; })");
}

// mul24 and mad24 are defined only for operands that fit 24 bits.
std::string guard_narrow_multiply(SiteTable& table, Rewriting& at) {
  const uint32_t site = table.add(Site::Kind::narrow_multiply, at.node);
  const std::string type = at.node.type.spelling();
  for (size_t i = 0; i < 2; ++i) {
    const std::string value = cat("__cs_factor", site, '_', i);
    at.parts[i] = cat("({ const ", type, ' ', value, " = ", at.parts[i], "; (uint)", value,
                      at.node.type.scalar == Scalar::i32 ? " + 0x800000u" : "", " < 0x1000000u ? ",
                      value, " : (", type, ")__cs_undefined(__cs_who, ", site, "); })");
  }
  return at.rejoined(table.syntax);
}

std::string guard_end_of_function(SiteTable& table, const Rewriting& at) {
  const Node& function = *at.above.back();
  const uint32_t site = table.add(Site::Kind::missing_return, function);
  table.sites[site].text = function.name;
  if (!at.node.children.empty()) table.sites[site].related = {at.node.children.back().place};
  return cat(at.text.substr(0, at.text.size() - 1), " return (", function.type.spelling(), ")((",
             scalar_name(function.type.scalar), ")__cs_undefined(__cs_who, ", site, ")); }");
}

bool may_fall_off_its_end(const Node& node, const Ancestors& above) {
  return node.kind == Kind::block && above.back()->kind == Kind::function &&
         above.back()->type.is_number() &&
         (node.children.empty() || node.children.back().kind != Kind::return_statement);
}

bool converts_float_to_integer(const Node& node, const Syntax& syntax) {
  if (node.children.size() != 1 || !node.type.is_integer() ||
      !node.children[0].type.is_floating() || node.children[0].type.lanes != node.type.lanes ||
      is_constant(node.children[0]))
    return false;
  if (node.kind == Kind::call)
    return node.name.starts_with("convert_") && !contains(node.name, "_sat");
  // A one-byte target may be a bool, which any value fits.
  const bool may_be_bool = node.type.scalar == Scalar::u8 &&
                           (node.kind != Kind::cast || mentions(syntax.text_of(node), "bool"));
  return (node.kind == Kind::cast || node.kind == Kind::implicit_cast) && !may_be_bool;
}

}  // namespace

std::string define_undefined(SiteTable& table, Rewriting& at) {
  const Node& node = at.node;
  if (node.kind == Kind::declaration && at.above.back()->kind == Kind::block)
    return fill_variables(table, at);
  if (may_fall_off_its_end(node, at.above)) return guard_end_of_function(table, at);
  const bool divides = (node.kind == Kind::binary || node.kind == Kind::compound_assignment) &&
                       (node.name.starts_with('/') || node.name.starts_with('%'));
  const bool is_whole_number = node.type.shape == Shape::scalar && node.type.is_integer();
  if (divides && node.type.is_integer() && node.children[1].type.is_integer() &&
      !is_constant(node.children[1]))
    return guard_division(table, at);
  if (converts_float_to_integer(node, table.syntax))
    return guard_conversion(
        table, at,
        node.kind == Kind::call ? node.name + "($)" : cat('(', node.type.spelling(), ")$"));
  if (node.kind == Kind::call && is_whole_number && (node.name == "mul24" || node.name == "mad24"))
    return guard_narrow_multiply(table, at);
  return std::move(at.text);
}

}  // namespace clshadow
