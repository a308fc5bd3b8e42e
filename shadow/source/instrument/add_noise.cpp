#include "shadow/source/instrument/add_noise.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/instrument/control.h"
#include "shadow/source/instrument/preludes.h"
#include "shadow/source/instrument/regrouping.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

std::string_view noisy_operator(std::string_view name) {
  if (name == "+") return "__cs_add";
  if (name == "-") return "__cs_subtract";
  if (name == "*") return "__cs_multiply";
  return name == "/" ? "__cs_divide" : "";
}

bool is_comparison(const std::string& name) {
  return name == "<" || name == ">" || name == "<=" || name == ">=" || name == "==" || name == "!=";
}

bool is_reference(const Node& node) { return node.kind == Kind::reference; }

// These pass a denormal on as it is, or store it.
bool only_moves_floats(const std::string& function) {
  return function == "printf" || function.starts_with("vload") || function.starts_with("vstore") ||
         function.starts_with("write_image") || function.starts_with("atom");
}

// Fills in the names that error_bound uses for a type's constants.
std::string with_constants(std::string text, Scalar scalar) {
  const bool is_half = scalar == Scalar::f16;
  const bool is_double = scalar == Scalar::f64;
  text = replace_all(text, "$u", is_half ? "($e / 2)" : "$e");
  text = replace_all(text, "$e",
                     is_half     ? "HALF_EPSILON"
                     : is_double ? "DBL_EPSILON"
                                 : "FLT_EPSILON");
  return replace_all(text, "$m", is_half ? "HALF_MIN" : is_double ? "__CS_DBL_MIN" : "FLT_MIN");
}

std::string flushed(const TypeFacts& type, const std::string& value) {
  return cat("__cs_flush((", type.spelling(), ")(", value, "))");
}

// An expression from error_bounds.h, for a call whose arguments are in variables.
std::string for_call(std::string text, const Rewriting& at) {
  const Node& call = at.node;
  for (size_t i = 0; i < at.parts.size(); ++i)
    text = replace_all(text, cat('$', i),
                       call.children[i].type.is_integer()
                           ? cat("convert_", call.type.spelling(), '(', at.parts[i], ')')
                           : at.parts[i]);
  if (!call.children.empty()) text = replace_all(text, "$n", cat(call.children[0].type.lanes));
  return with_constants(replace_all(text, "$t", call.type.spelling()), call.type.scalar);
}

class NoiseWriter {
 public:
  NoiseWriter(const Syntax& syntax, const MathRules& rules) : syntax_(syntax), rules_(rules) {}

  std::string change(Rewriting& at) {
    const Node& node = at.node;
    if (node.type.is_floating() && node.type.scalar == Scalar::f64) uses_doubles = true;
    if (node.type.is_floating() && node.type.scalar == Scalar::f16) uses_half = true;
    if (node.kind == Kind::binary && node.children[0].type.is_floating()) return binary(at);
    if (node.kind == Kind::compound_assignment && node.children[1].type.is_floating())
      return compound(at);
    if (node.kind == Kind::call && !syntax_.function_named(node.name))
      return node.type.is_floating() ? call(at) : inquiry(at);
    if (node.kind == Kind::cast || node.kind == Kind::implicit_cast) return conversion(at);
    if (node.kind == Kind::block && at.above.size() == 1)
      return at.text.insert(1, regrouping_.take_declarations());
    return std::move(at.text);
  }

  bool uses_doubles = false;
  bool uses_half = false;

 private:
  std::string operation(std::string_view function, Rewriting at) {
    if (rules_.relaxed) regrouping_.note_operands(at);
    const std::string cast = cat('(', operation_type(at.node).spelling(), ")(");
    std::string text =
        cat(function, '(', cast, at.parts[0], "), ", cast, at.parts[1], "), ", ++site_, ')');
    return rules_.relaxed ? regrouping_.result(at, std::move(text)) : text;
  }

  std::string comparison(const Rewriting& at) {
    const TypeFacts& type = at.node.children[0].type;
    const std::string left = flushed(type, at.parts[0]);
    const std::string right = flushed(type, at.parts[1]);
    if (!rules_.finite_only) return cat('(', left, ' ', at.node.name, ' ', right, ')');
    const std::string a = cat("__cs_left", ++site_);
    const std::string b = cat("__cs_right", site_);
    return cat("({ ", type.spelling(), ' ', a, " = ", left, ", ", b, " = ", right, "; (", a, ' ',
               at.node.name, ' ', b, ") != __CS_COMPARES_WRONGLY(", a, ", ", b, ", ", site_,
               "); })");
  }

  std::string binary(const Rewriting& at) {
    if (is_comparison(at.node.name)) return comparison(at);
    const std::string_view function = noisy_operator(at.node.name);
    return function.empty() ? at.text : operation(function, at);
  }

  std::string compound(Rewriting& at) {
    const Node& target = at.node.children[0];
    const std::string_view function = noisy_operator(std::string_view(at.node.name).substr(0, 1));
    if (function.empty()) return at.text;
    if (is_repeatable(target)) return cat('(', at.parts[0], " = ", operation(function, at), ')');
    if (target.unwrapped().kind == Kind::swizzle) return at.text;
    const std::string pointer = cat("__cs_target", ++site_);
    const std::string head =
        cat("({ __auto_type ", pointer, " = &(", at.parts[0], "); *", pointer, " = ");
    at.parts[0] = '*' + pointer;
    return cat(head, operation(function, at), "; })");
  }

  // A denormal that a device flushes is zero in a wider type too.
  [[nodiscard]] std::string conversion(Rewriting& at) const {
    const Node& node = at.node;
    if (node.children.size() != 1) return at.text;
    const TypeFacts& from = node.children[0].type;
    if (!node.type.is_floating() || node.type.scalar != Scalar::f64 || !from.is_floating() ||
        from.scalar != Scalar::f32 || !contains_node(node, is_reference))
      return at.text;
    at.parts[0] = flushed(from, at.parts[0]);
    return at.rejoined(syntax_);
  }

  // A built-in that takes floats and gives something else, such as ilogb or isnan.
  std::string inquiry(Rewriting& at) {
    const Node& node = at.node;
    if (only_moves_floats(node.name)) return at.text;
    for (size_t i = 0; i < at.parts.size(); ++i)
      if (node.children[i].type.is_floating())
        at.parts[i] = flushed(node.children[i].type, at.parts[i]);
    std::string text = at.rejoined(syntax_);
    if (rules_.finite_only && mentions("isnan isinf isunordered", node.name))
      return cat('(', text, " && (char)!__cs_takes_liberty(", ++site_, "))");
    if (rules_.finite_only && mentions("isfinite isordered", node.name))
      return cat('(', text, " || (char)__cs_takes_liberty(", ++site_, "))");
    return text;
  }

  // The relaxed bounds are tighter than half's own.
  [[nodiscard]] MathRules rules_for(const Node& call) const {
    return {rules_.relaxed && call.type.scalar != Scalar::f16, rules_.finite_only, rules_.embedded};
  }

  // Filtering weights have only 8 bits on most GPUs.
  [[nodiscard]] std::string sample_nearby(const std::string& name, const TypeFacts& type) const {
    return cat(name, " = __cs_off_by(", name, ", (", type.spelling(),
               ")(__cs_control->texel_error), ", site_, "); ");
  }

  // Declarations that evaluate each argument once. The call's parts become their names.
  std::string declare_arguments(Rewriting& at) const {
    std::string text;
    for (size_t i = 0; i < at.parts.size(); ++i) {
      const TypeFacts& given = at.node.children[i].type;
      if (!given.is_number() && given.shape != TypeFacts::Shape::pointer) continue;
      // A built-in for sub-groups may need a constant.
      if (given.is_integer() && at.node.name != "pown") continue;
      const std::string name = cat("__cs_argument", site_, '_', i);
      text += cat(given.is_number() ? given.spelling() : "__auto_type", ' ', name, " = ",
                  given.is_floating() ? flushed(given, at.parts[i]) : at.parts[i], "; ");
      if (at.node.name.starts_with("read_image")) text += sample_nearby(name, given);
      at.parts[i] = name;
    }
    return text;
  }

  // Statements that move what a built-in gives back through a pointer.
  [[nodiscard]] std::string second_result(const Rewriting& at, const std::string& result,
                                          const std::string& error) const {
    const Node& node = at.node;
    // At a pole or for NaN, devices give any sign.
    if (node.name == "lgamma_r")
      return cat("if (__cs_coin(0, ", site_, ")) *", at.parts[1], " = select(*", at.parts[1], ", *",
                 at.parts[1], " - 1, convert_int", node.type.lanes > 1 ? cat(node.type.lanes) : "",
                 "(!isfinite(", result, "))); ");
    if (node.name != "sincos") return {};
    return cat('*', at.parts[1], " = __cs_off_by(*", at.parts[1], ", (", node.type.spelling(), ")(",
               replace_all(error, "$r", '*' + at.parts[1]), "), ", site_, "); ");
  }

  // A statement that makes the result NaN where the build options leave it undefined.
  [[nodiscard]] std::string undefined_result(const Rewriting& at, const std::string& result) const {
    const std::string type = at.node.type.spelling();
    std::string body;
    if (const auto gap =
            rules_for(at.node).relaxed ? relaxed_domain_gap(at.node.name) : std::nullopt)
      body = cat(result, " = ", for_call(*gap, at), " ? (", type, ")(NAN) : ", result, "; ");
    for (size_t i = 0; rules_.finite_only && i < at.parts.size(); ++i)
      if (at.node.children[i].type.is_floating())
        body += cat("if (isinf(__cs_largest(", at.parts[i], "))) ", result, " = NAN; ");
    return body.empty() ? body : cat("if (__cs_takes_liberty(", site_, ")) { ", body, "} ");
  }

  std::string call(Rewriting& at) {
    const Node& node = at.node;
    if (only_moves_floats(node.name)) return at.text;
    const std::optional<std::string> bound = error_bound(node.name, rules_for(node));

    const std::string type = node.type.spelling();
    const std::string result = cat("__cs_result", ++site_);
    std::string text = cat("({ ", declare_arguments(at));
    const std::string error = for_call(bound.value_or("0"), at);
    text += cat(type, ' ', result, " = ", at.rejoined(syntax_), "; ", undefined_result(at, result),
                second_result(at, result, error));
    std::string value = bound ? cat("__cs_off_by(", result, ", (", type, ")(",
                                    replace_all(error, "$r", result), "), ", site_, ')')
                              : flushed(node.type, result);
    if (mentions("fmin fmax min max minmag maxmag clamp mad dot mix cross", node.name))
      value = cat("__cs_either_zero(", value, ", ", site_, ')');
    return cat(text, rules_.relaxed ? regrouping_.fused_result(at, value) : value, "; })");
  }

  const Syntax& syntax_;
  const MathRules& rules_;
  Regrouping regrouping_;
  uint32_t site_ = 0;
};

}  // namespace

Unit add_noise(const Syntax& expanded, const MathRules& rules) {
  NoiseWriter writer(expanded, rules);
  const std::string source = rewrite(expanded, [&](Rewriting& at) { return writer.change(at); });

  // Relaxed maths would optimise the tests for exactness away.
  std::vector<std::string_view> strict = split(expanded.options, ' ');
  std::erase_if(strict, [](std::string_view option) {
    return !option.starts_with("-cl-std") && option != "-cl-single-precision-constant";
  });
  return {cat(writer.uses_doubles ? "#define __CS_DOUBLES\n" : "",
              writer.uses_half ? "#define __CS_HALF\n" : "",
              rules.relaxed ? "#define __CS_RELAXED\n" : "", "#define __CS_FINITE_ONLY ",
              rules.finite_only ? "1\n" : "0\n", control_prelude(), prelude::noise,
              main_file_marker(), source),
          join(strict, " ")};
}

}  // namespace clshadow
