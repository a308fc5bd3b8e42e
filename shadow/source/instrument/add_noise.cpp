#include "shadow/source/instrument/add_noise.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/instrument/control.h"
#include "shadow/source/instrument/error_bounds.h"
#include "shadow/source/instrument/preludes.h"
#include "shadow/source/instrument/rewrite.h"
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

// The bounds for half are about half as many ULP as those for float.
std::string_view epsilon_of(Scalar scalar) {
  if (scalar == Scalar::f16) return "(HALF_EPSILON / 2)";
  return scalar == Scalar::f64 ? "DBL_EPSILON" : "FLT_EPSILON";
}

std::string_view smallest_normal_of(Scalar scalar) {
  if (scalar == Scalar::f16) return "HALF_MIN";
  return scalar == Scalar::f64 ? "__CS_DBL_MIN" : "FLT_MIN";
}

class NoiseWriter {
 public:
  NoiseWriter(const Syntax& syntax, const NoiseOptions& options)
      : syntax_(syntax), options_(options) {}

  std::string change(Rewriting& at) {
    const Node& node = at.node;
    if (node.type.is_floating() && node.type.scalar == Scalar::f64) uses_doubles = true;
    if (node.type.is_floating() && node.type.scalar == Scalar::f16) uses_half = true;
    if (node.kind == Kind::binary && node.children[0].type.is_floating()) return binary(at);
    if (node.kind == Kind::compound_assignment && node.children[1].type.is_floating())
      return compound(at);
    if (node.kind == Kind::call && node.type.is_floating() && !syntax_.function_named(node.name))
      return call(at);
    return std::move(at.text);
  }

  bool uses_doubles = false;
  bool uses_half = false;

 private:
  std::string operation(std::string_view function, const TypeFacts& type, const Rewriting& at) {
    const std::string cast = cat('(', type.spelling(), ")(");
    return cat(function, '(', cast, at.parts[0], "), ", cast, at.parts[1], "), ", ++site_, ')');
  }

  std::string binary(const Rewriting& at) {
    const std::string& name = at.node.name;
    if (is_comparison(name)) {
      const std::string flush = cat("__cs_flush((", at.node.children[0].type.spelling(), ")(");
      return cat('(', flush, at.parts[0], ")) ", name, ' ', flush, at.parts[1], ")))");
    }
    const std::string_view function = noisy_operator(name);
    return function.empty() ? at.text : operation(function, at.node.type, at);
  }

  std::string compound(Rewriting& at) {
    const Node& target = at.node.children[0];
    const std::string_view function = noisy_operator(std::string_view(at.node.name).substr(0, 1));
    const TypeFacts& type = target.type.lanes > 1 ? target.type : at.node.children[1].type;
    if (function.empty()) return at.text;
    if (is_repeatable(target))
      return cat('(', at.parts[0], " = ", operation(function, type, at), ')');
    if (target.unwrapped().kind == Kind::swizzle) return at.text;
    const std::string pointer = cat("__cs_target", ++site_);
    const std::string head =
        cat("({ __auto_type ", pointer, " = &(", at.parts[0], "); *", pointer, " = ");
    at.parts[0] = '*' + pointer;
    return cat(head, operation(function, type, at), "; })");
  }

  // Filtering weights have only 8 bits on most GPUs.
  [[nodiscard]] std::string sample_nearby(const std::string& name, const TypeFacts& type) const {
    return cat(name, " = __cs_off_by(", name, ", (", type.spelling(),
               ")(__cs_control->texel_error), ", site_, "); ");
  }

  std::string call(Rewriting& at) {
    const Node& node = at.node;
    const auto bound = error_bound(node.name, options_.relaxed && node.type.scalar != Scalar::f16);
    const bool picks_zero = mentions("fmin fmax min max clamp mad dot mix cross", node.name);
    if (!bound && !picks_zero) return at.text;

    const std::string type = node.type.spelling();
    const std::string result = cat("__cs_result", ++site_);
    std::string error = replace_all(bound.value_or("0"), "$r", result);
    error = replace_all(error, "$e", epsilon_of(node.type.scalar));
    error = replace_all(error, "$m", smallest_normal_of(node.type.scalar));
    std::string text = "({ ";
    for (size_t i = 0; i < at.parts.size(); ++i) {
      const TypeFacts& given = node.children[i].type;
      if (!given.is_floating() && given.shape != TypeFacts::Shape::pointer) continue;
      const std::string name = cat("__cs_argument", site_, '_', i);
      if (given.is_floating())
        text += cat(given.spelling(), ' ', name, " = __cs_flush((", given.spelling(), ")(",
                    at.parts[i], ")); ");
      else
        text += cat("__auto_type ", name, " = ", at.parts[i], "; ");
      if (node.name == "read_imagef") text += sample_nearby(name, given);
      error = replace_all(error, cat('$', i), name);
      at.parts[i] = name;
    }
    text += cat(type, ' ', result, " = ", at.rejoined(syntax_), "; ");
    const auto off = [&](const std::string& value) {
      return cat("__cs_off_by(", value, ", (", type, ")(", error, "), ", site_, ')');
    };
    // At a pole or for NaN, devices give any sign.
    if (node.name == "lgamma_r")
      text += cat("if (__cs_coin(0, ", site_, ")) *", at.parts[1], " = select(*", at.parts[1],
                  ", *", at.parts[1], " - 1, convert_int",
                  node.type.lanes > 1 ? cat(node.type.lanes) : "", "(!isfinite(", result, "))); ");
    if (node.name == "sincos")
      text += cat('*', at.parts[1], " = __cs_off_by(*", at.parts[1], ", (", type, ")(",
                  replace_all(error, result, '*' + at.parts[1]), "), ", site_, "); ");
    return cat(text,
               picks_zero ? cat("__cs_either_zero(", off(result), ", ", site_, ')') : off(result),
               "; })");
  }

  const Syntax& syntax_;
  const NoiseOptions& options_;
  uint32_t site_ = 0;
};

}  // namespace

Unit add_noise(const Syntax& expanded, const NoiseOptions& options) {
  NoiseWriter writer(expanded, options);
  const std::string source = rewrite(expanded, [&](Rewriting& at) { return writer.change(at); });

  // Relaxed maths would optimise the tests for exactness away.
  std::vector<std::string_view> strict = split(expanded.options, ' ');
  std::erase_if(strict, [](std::string_view option) {
    return !option.starts_with("-cl-std") && option != "-cl-single-precision-constant";
  });
  return {cat(writer.uses_doubles ? "#define __CS_DOUBLES\n" : "",
              writer.uses_half ? "#define __CS_HALF\n" : "", control_prelude(), prelude::noise,
              main_file_marker(), source),
          join(strict, " ")};
}

}  // namespace clshadow
