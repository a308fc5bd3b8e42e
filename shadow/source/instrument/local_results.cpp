#include "shadow/source/instrument/local_results.h"

#include "shadow/model/text.h"
#include "shadow/source/instrument/probes.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

constexpr uint64_t kMostResultBytes = uint64_t{256} << 20;

constexpr std::string_view kPrelude = R"(
#define __CS_EACH(i, count)                                                                      \
  for (size_t i = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + \
                  get_local_id(0);                                                               \
       i < (count); i += get_local_size(0) * get_local_size(1) * get_local_size(2))
#define __CS_GROUP \
  ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0))
)";

struct LocalResult {
  const Node* variable;
  uint64_t bytes;
  // Where the kernel can first name it.
  uint32_t offset;
};

std::vector<LocalResult> local_results_of(const Node& kernel, const Launch& launch) {
  std::vector<LocalResult> results;
  const std::vector<const Node*> parameters = kernel.parameters();
  for (size_t i = 0; i < parameters.size(); ++i)
    if (parameters[i]->type.target_space == Space::local)
      results.push_back({parameters[i], launch.arguments[i].size, kernel.body()->begin + 1});
  for (const Node& statement : kernel.body()->children)
    for (const Node& variable : statement.children)
      if (variable.kind == Node::Kind::variable && variable.type.space == Space::local)
        results.push_back({&variable, variable.type.size, statement.end});
  return results;
}

}  // namespace

std::optional<Launch> with_local_results(const Syntax& syntax, Launch launch) {
  const Node& kernel = syntax.kernel();
  const std::vector<LocalResult> results = local_results_of(kernel, launch);
  if (results.empty()) return std::nullopt;
  std::vector<Edit> edits;
  std::vector<std::string> parameters;
  std::string ending = " __cs_end: barrier(CLK_LOCAL_MEM_FENCE);";
  for (const auto& [variable, bytes, offset] : results) {
    const Layout& layout = syntax.layouts[variable->type.layout];
    const std::string& type = layout.record ? layout.record->name : layout.element.name;
    const uint64_t count = bytes / layout.element.size;
    const uint64_t size = count * layout.element.size * volume(launch.range.groups());
    if (type.empty() || size == 0 || size > kMostResultBytes) return std::nullopt;
    // The kernel may move a parameter on. Both devices start from zeros, so that a slot that
    // nothing writes cannot differ.
    const std::string start = cat("__cs_local_", variable->name);
    edits.push_back({offset, 0,
                     cat(" __local ", type, "* const ", start, " = (__local ", type, "*)",
                         variable->kind == Node::Kind::variable ? "&" : "", variable->name,
                         "; __CS_EACH(__cs_i, ", bytes, ") ((__local uchar*)", start,
                         ")[__cs_i] = 0; barrier(CLK_LOCAL_MEM_FENCE);")});
    const std::string copy = cat(variable->name, "_at_the_end");
    parameters.push_back(cat("__global ", type, "* ", copy));
    ending += cat(" __CS_EACH(__cs_i, ", count, ") ", copy, "[__CS_GROUP * ", count,
                  " + __cs_i] = ", start, "[__cs_i];");
    launch = with_buffer(std::move(launch), size);
  }
  // The barriers that are added must be reached by the whole group.
  bool can_copy = true;
  walk(kernel, [&](const Node& node, const Ancestors& /*above*/) {
    if (node.kind != Node::Kind::return_statement) return;
    can_copy = can_copy && node.begin >= results.back().offset && syntax.text_of(node) == "return";
    edits.push_back({node.begin, node.end - node.begin, "goto __cs_end"});
  });
  if (!can_copy) return std::nullopt;
  edits.push_back(add_parameter(syntax, kernel, join(parameters, ", "), false));
  edits.push_back({kernel.body()->end - 1, 0, ending});
  launch.program = program_of(
      {cat(kPrelude, main_file_marker(), apply_edits(syntax, std::move(edits))), syntax.options});
  return launch;
}

}  // namespace clshadow
