#include "shadow/reproduce/cuts.h"

#include <algorithm>

#include "shadow/model/build_options.h"
#include "shadow/model/text.h"
#include "shadow/source/parse/source_lines.h"

namespace clshadow {
namespace {

// Empty if that is not plain to see, and the piece then stays.
std::string_view name_declared_by(std::string_view text, const Piece& piece) {
  if (piece.is_directive) {
    const std::vector<std::string_view> words = identifiers_in(text);
    return words.size() > 1 && words[0] == "define" ? words[1] : "";
  }
  const bool has_braces = piece.inner_begin > 0;
  if (mentions(text, "enum")) return {};
  if (trim(text).starts_with("typedef") &&
      !(has_braces && identifiers_in(text.substr(0, text.find('{'))).size() > 2)) {
    const std::vector<std::string_view> words = identifiers_in(text.substr(0, text.rfind(';')));
    return text.find_first_of("([", has_braces ? text.rfind('}') : 0) == std::string_view::npos
               ? words.back()
               : "";
  }
  for (size_t end = 0; (end = text.find_first_of("([={", end)) != std::string_view::npos; ++end) {
    const std::vector<std::string_view> words = identifiers_in(text.substr(0, end));
    if (text[end] == '{' || words.size() < 2) return {};
    if (words.back() != "__attribute__") return words.back();
    end = text.find("))", end);
    if (end == std::string_view::npos) break;
    while (end + 1 < text.size() && text[end + 1] == ')') ++end;
  }
  return {};
}

// A tree's offsets count from the start of the portable form of the source.
size_t start_of_own_text(const Syntax& syntax) {
  return syntax.source.find(main_file_marker()) + main_file_marker().size();
}

std::vector<std::string> replacements_for(const Syntax& syntax, const Node& node,
                                          bool with_expressions) {
  using Kind = Node::Kind;
  std::vector<std::string> texts;
  if (node.kind == Kind::branch || node.kind == Kind::loop) {
    for (const Node& child : node.children) {
      const std::string text = syntax.text_of(child);
      if (child.kind == Kind::block && text.size() > 2)
        texts.emplace_back(trim(text.substr(1, text.size() - 2)));
      else if (&child == &node.children.back())
        texts.push_back(text);
    }
  } else if (with_expressions && node.type.is_number() && !node.is_assignment() &&
             !node.children.empty() &&
             (node.kind == Kind::binary || node.kind == Kind::call ||
              node.kind == Kind::subscript || node.kind == Kind::other)) {
    texts.emplace_back("1");
    for (const Node& child : node.children)
      if (child.type.is_number() && node.kind != Kind::subscript)
        texts.push_back(syntax.text_of(child));
  }
  return texts;
}

}  // namespace

std::string without(std::string source, std::span<const Piece> pieces) {
  for (size_t i = pieces.size(); i-- > 0;)
    source.erase(pieces[i].begin, pieces[i].end - pieces[i].begin);
  return source;
}

std::string without_unused(const std::string& source, const std::string& kernel) {
  std::multimap<std::string_view, Piece> unused;
  std::vector<std::string_view> wanted{kernel};
  const auto text_of = [&](const Piece& piece) {
    return std::string_view(source).substr(piece.begin, piece.end - piece.begin);
  };
  const auto keep = [&](const Piece& piece) {
    std::ranges::copy(identifiers_in(text_of(piece)), std::back_inserter(wanted));
  };
  for (const Piece& piece : pieces_at(source, 0))
    if (const std::string_view name = name_declared_by(text_of(piece), piece); name.empty())
      keep(piece);
    else
      unused.emplace(name, piece);
  while (!wanted.empty()) {
    if (const auto entry = unused.extract(wanted.back()))
      keep(entry.mapped());
    else
      wanted.pop_back();
  }
  std::vector<Piece> pieces;
  pieces.reserve(unused.size());
  for (const auto& [name, piece] : unused) pieces.push_back(piece);
  std::ranges::sort(pieces, {}, &Piece::begin);
  return without(source, pieces);
}

std::vector<std::string> with_one_branch(const std::string& source, size_t nth) {
  const std::vector<std::string_view> lines = split(source, '\n');
  // The lines of that #if, of its #elif and #else, and of its #endif.
  std::vector<size_t> marks;
  int depth = 0;
  for (size_t i = 0; i < lines.size() && (marks.empty() || depth > 0); ++i) {
    const std::vector<std::string_view> words = identifiers_in(lines[i]);
    if (!trim(lines[i]).starts_with('#') || words.empty()) continue;
    const bool opens = words[0].starts_with("if");
    if (marks.empty() && !(opens && nth-- == 0)) continue;
    depth += opens ? 1 : 0;
    const bool closes = words[0] == "endif";
    if (depth == 1 && (opens || closes || words[0].starts_with("el"))) marks.push_back(i);
    depth -= closes ? 1 : 0;
  }
  std::vector<std::string> sources;
  for (size_t branch = marks.size(); depth == 0 && branch-- > 0;) {
    std::string& text = sources.emplace_back();
    for (size_t i = 0; i < lines.size(); ++i)
      if (i < marks.front() || i > marks.back() ||
          (branch + 1 < marks.size() && i > marks[branch] && i < marks[branch + 1]))
        text += cat(lines[i], '\n');
  }
  return sources;
}

std::string without_macro_options(const std::string& options) {
  std::vector<std::string> words = split_options(options);
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I");
  });
  return join(words, " ");
}

std::vector<Edit> simplifications(const Subject& subject, size_t from, bool with_expressions) {
  const Syntax& syntax = *subject.model->syntax();
  const size_t start = start_of_own_text(syntax);
  std::vector<Edit> edits;
  if (subject.launch().program->units.size() > 1) return edits;
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (node.begin < start + from) return;
    for (std::string& text : replacements_for(syntax, node, with_expressions))
      if (text.size() < node.end - node.begin)
        edits.push_back(
            {static_cast<uint32_t>(node.begin - start), node.end - node.begin, std::move(text)});
  });
  std::ranges::stable_sort(edits, {}, &Edit::offset);
  return edits;
}

std::vector<Launch> smaller_ranges(const Launch& launch, size_t dimension) {
  const Range& range = launch.range;
  const uint64_t size = range.global.at(dimension);
  const uint64_t step = range.local_size == LocalSize::unknown ? 1 : range.local.at(dimension);
  std::vector<Launch> smaller;
  for (const uint64_t groups : {uint64_t{1}, size / step / 2}) {
    if (groups == 0 || groups * step >= size) continue;
    smaller.push_back(launch);
    smaller.back().range.global.at(dimension) = groups * step;
  }
  return smaller;
}

std::optional<Launch> without_argument(const Subject& subject, size_t index) {
  const Syntax& syntax = *subject.model->syntax();
  const std::vector<const Node*> parameters = syntax.kernel().parameters();
  const Node& parameter = *parameters[index];
  if (subject.launch().program->units.size() > 1 || parameters.size() == 1 ||
      subject.launch().has_addresses() || subject.launch().has_variables() ||
      mentions(syntax.text_of(*syntax.kernel().body()), parameter.name))
    return std::nullopt;
  const size_t begin = index > 0 ? parameters[index - 1]->end : parameter.begin;
  const size_t end = index > 0 ? parameter.end : parameters[1]->begin;
  Unit unit = subject.launch().program->units[0];
  if (begin >= end || begin < start_of_own_text(syntax)) return std::nullopt;
  unit.source.erase(begin - start_of_own_text(syntax), end - begin);

  Launch fewer = subject.with(program_of(std::move(unit)));
  fewer.arguments.erase(fewer.arguments.begin() + static_cast<ptrdiff_t>(index));
  const std::vector<Allocation> all = std::exchange(fewer.allocations, {});
  std::map<uint32_t, uint32_t> numbers;
  for (Argument& argument : fewer.arguments) {
    if (argument.kind != Argument::Kind::memory) continue;
    const auto [number, is_new] = numbers.try_emplace(argument.allocation, numbers.size());
    if (is_new) fewer.allocations.push_back(all[argument.allocation]);
    argument.allocation = number->second;
  }
  return fewer;
}

std::optional<Launch> with_half_of(const Launch& launch, size_t allocation) {
  constexpr size_t kStep = 1024;
  Launch less = launch;
  Blob& bytes = less.allocations[allocation].before;
  const size_t half = bytes.size() / 2 / kStep * kStep;
  if (half == 0 || less.allocations[allocation].image || !less.is_argument(allocation))
    return std::nullopt;
  for (Argument& argument : less.arguments) {
    if (argument.kind != Argument::Kind::memory || argument.allocation != allocation) continue;
    if (argument.size != bytes.size()) return std::nullopt;
    argument.size = half;
  }
  bytes = Blob(std::string(bytes.view().substr(0, half)));
  return less;
}

}  // namespace clshadow
