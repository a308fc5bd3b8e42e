#include "shadow/source/instrument/probes.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/instrument/preludes.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

uint32_t find_from(const Syntax& syntax, char wanted, size_t from) {
  return static_cast<uint32_t>(std::min(syntax.source.find(wanted, from), syntax.source.size()));
}

Edit add_output(const Syntax& syntax) {
  return add_parameter(syntax, syntax.kernel(), "__global uint* __cs_out", false);
}

Edit at_kernel_start(const Syntax& syntax, std::string text) {
  return {syntax.kernel().body()->begin + 1, 0, std::move(text)};
}

// Hands `__cs` to a helper. A macro changes the calls, so that their text stays as it is.
void pass_context(const Syntax& syntax, const Node& helper, std::vector<Edit>& edits) {
  // A kernel cannot take a pointer to private memory, and this one is only called.
  const size_t word = syntax.source.rfind("kernel", helper.name_offset - 6);
  if (helper.is_kernel && word != std::string::npos && word >= helper.begin) {
    const size_t start = word >= 2 && syntax.source[word - 1] == '_' ? word - 2 : word;
    edits.push_back({static_cast<uint32_t>(start), static_cast<uint32_t>(word + 6 - start), ""});
  }
  edits.push_back(
      {helper.name_offset, static_cast<uint32_t>(helper.name.size()), cat('(', helper.name, ')')});
  edits.push_back(add_parameter(syntax, helper, "__cs_probe* __cs", true));
}

Unit with_context(const Syntax& syntax, std::string prelude, std::vector<Edit> edits) {
  edits.insert(
      edits.begin(),
      {add_output(syntax),
       at_kernel_start(syntax, " __cs_probe __cs_state = {__cs_out}, *__cs = &__cs_state;")});
  for (const Node& prototype : syntax.prototypes) {
    if (prototype.name == syntax.kernel().name)
      edits.push_back(add_parameter(syntax, prototype, "__global uint*", false));
    else
      pass_context(syntax, prototype, edits);
  }
  for (const Node& helper : syntax.functions) {
    if (&helper == &syntax.kernel()) continue;
    pass_context(syntax, helper, edits);
    std::vector<std::string> names;
    for (size_t i = 0; i < helper.parameters().size(); ++i) names.push_back(cat("__cs_", i));
    prelude += cat("#define ", helper.name, '(', join(names, ", "), ") ", helper.name, "(__cs",
                   names.empty() ? "" : ", ", join(names, ", "), ")\n");
  }
  return {cat(prelude, main_file_marker(), apply_edits(syntax, std::move(edits))), syntax.options};
}

std::string define_triple(std::string_view name, const Triple& values) {
  return cat("#define ", name, "_0 ", values[0], "\n#define ", name, "_1 ", values[1], "\n#define ",
             name, "_2 ", values[2], '\n');
}

std::string bits_of(const std::string& value, Scalar scalar) {
  if (scalar == Scalar::f32) return cat("as_uint(", value, ')');
  return scalar == Scalar::f64 ? cat("as_ulong(", value, ')') : cat("(ulong)(", value, ')');
}

// Calls that record each lane of `target`, separated by commas.
std::string record_lanes(ValueProbe& probe, const std::string& target, const TypeFacts& type,
                         const Place& place) {
  std::vector<std::string> calls;
  for (const Slot& lane :
       (type.lanes > 1 ? vector_type(type.scalar, type.lanes) : scalar_type(type.scalar)).slots) {
    calls.push_back(cat("__cs_value(__cs, ", probe.sites.size(), ", ",
                        bits_of(cat('(', target, ')', lane.path), type.scalar), ')'));
    probe.sites.push_back({target + lane.path, place, type.scalar});
  }
  return join(calls, ", ");
}

bool is_recordable(const Node& node) {
  return node.type.is_number() && node.type.scalar != Scalar::f16;
}

}  // namespace

Edit add_parameter(const Syntax& syntax, const Node& function, const std::string& parameter,
                   bool first) {
  const uint32_t open = find_from(syntax, '(', function.name_offset) + 1;
  const std::vector<const Node*> parameters = function.parameters();
  if (parameters.empty()) return {open, find_from(syntax, ')', open) - open, parameter};
  return first ? Edit{open, 0, parameter + ", "}
               : Edit{parameters.back()->end, 0, ", " + parameter};
}

Launch with_buffer(Launch launch, uint64_t bytes) {
  launch.arguments.push_back({.kind = Argument::Kind::memory,
                              .allocation = static_cast<uint32_t>(launch.allocations.size()),
                              .size = bytes});
  launch.allocations.push_back({.before = Blob(std::string(bytes, '\0'))});
  return launch;
}

bool can_probe(const Syntax& syntax) {
  return std::ranges::all_of(syntax.functions, [&](const Node& function) {
    const std::vector<const Node*> parameters = function.parameters();
    return function.body() &&
           syntax.source.compare(function.name_offset, function.name.size(), function.name) == 0 &&
           syntax.source[function.body()->begin] == '{' &&
           syntax.source[function.body()->end - 1] == '}' &&
           (parameters.empty() || parameters.back()->end < function.body()->begin);
  });
}

Unit local_size_probe(const Syntax& syntax) {
  const std::string report =
      " if (get_global_id(0) == get_global_offset(0) && get_global_id(1) == get_global_offset(1) &&"
      " get_global_id(2) == get_global_offset(2)) { __cs_out[0] = get_local_size(0);"
      " __cs_out[1] = get_local_size(1); __cs_out[2] = get_local_size(2); }";
  return {apply_edits(syntax, {add_output(syntax), at_kernel_start(syntax, report)}),
          syntax.options};
}

LocalProbe local_memory_probe(const Syntax& syntax, const Launch& launch, const Triple& group) {
  constexpr uint64_t kMostBytes = uint64_t{32} << 20;
  const Node& kernel = syntax.kernel();
  const bool returns =
      contains_node(kernel, [](const Node& node) { return node.kind == Kind::return_statement; });
  const bool waits = std::ranges::any_of(
      syntax.functions, [](const Node& function) { return contains_node(function, is_barrier); });
  LocalProbe probe;
  // The probe's own barriers must be reached by the whole group.
  if (returns && !waits) return probe;

  std::vector<Edit> edits;
  std::vector<uint64_t> sizes;
  const auto watch = [&](const Node& variable, uint64_t bytes, uint32_t offset,
                         std::string_view address_of) {
    edits.push_back({offset, 0,
                     cat(" __cs_watch(__cs, ", sizes.size(), ", (__local uchar*)", address_of,
                         variable.name, ");")});
    probe.variables.push_back({variable.name, bytes, syntax.layouts[variable.type.layout].element});
    probe.record_words += bytes;
    sizes.push_back(bytes);
  };
  const std::vector<const Node*> parameters = kernel.parameters();
  for (size_t i = 0; i < std::min(parameters.size(), launch.arguments.size()); ++i)
    if (parameters[i]->type.target_space == Space::local)
      watch(*parameters[i], launch.arguments[i].size, kernel.body()->begin + 1, "");
  for (const Node& statement : kernel.body()->children)
    for (const Node& variable : statement.children)
      if (variable.kind == Kind::variable && variable.type.space == Space::local)
        watch(variable, variable.type.size, statement.end, "&");
  if (!returns) edits.push_back({kernel.body()->end - 1, 0, " __cs_dump(__cs, __LINE__); "});

  probe.record_words = 1 + (probe.record_words + 3) / 4;
  const uint64_t visits = std::clamp<uint64_t>(kMostBytes / 4 / probe.record_words, 1, 4096);
  probe.output_words = 1 + sizes.size() + visits * probe.record_words;
  probe.unit = with_context(
      syntax,
      cat("#define __CS_VARIABLES ", sizes.size(), "\n#define __CS_SIZES ", join(sizes, ", "),
          "\n#define __CS_MOST_VISITS ", visits, "\n#define __CS_RECORD_WORDS ", probe.record_words,
          '\n', define_triple("__CS_GROUP", group), prelude::local_probe),
      std::move(edits));
  return probe;
}

ValueProbe value_probe(const Syntax& syntax, const Triple& global_id) {
  constexpr uint64_t kMostValues = 1 << 18;
  ValueProbe probe{.output_words = 1 + 3 * kMostValues};
  std::vector<Edit> edits;
  walk(syntax, [&](const Node& node, const Ancestors& above) {
    // A statement that a macro makes has no operator of its own, and may hide its variables.
    if (node.kind == Kind::variable && node.has_initializer && is_recordable(node) &&
        above.size() > 2 && above[above.size() - 2]->kind == Kind::block &&
        syntax.source.compare(node.name_offset, node.name.size(), node.name) == 0)
      edits.push_back({above.back()->end, 0,
                       cat(' ', record_lanes(probe, node.name, node.type, node.place), ';')});
    if (node.is_assignment() && node.kind != Kind::unary && !node.name.empty() &&
        is_recordable(node) && is_statement(node, above) && is_repeatable(node.children[0]))
      if (const std::string target = syntax.text_of(node.children[0]); !contains(target, "\n"))
        edits.push_back({node.end, 0, ", " + record_lanes(probe, target, node.type, node.place)});
  });
  probe.unit = with_context(syntax,
                            cat("#define __CS_MOST_VALUES ", kMostValues, '\n',
                                define_triple("__CS_ITEM", global_id), prelude::value_probe),
                            std::move(edits));
  return probe;
}

Unit layout_probe(const Syntax& syntax, const std::vector<RecordLayout>& records) {
  std::string body;
  for (const RecordLayout& record : records) {
    body += cat("  *__cs_out++ = sizeof(", record.name, ");\n  *__cs_out++ = __alignof__(",
                record.name, ");\n");
    for (const RecordLayout::Field& field : record.fields)
      body += cat("  *__cs_out++ = __builtin_offsetof(", record.name, ", ", field.name, ");\n");
  }
  return {cat(syntax.source, "\n__kernel void ", kLayoutKernel, "(__global uint* __cs_out) {\n",
              body, "}\n"),
          syntax.options};
}

}  // namespace clshadow
