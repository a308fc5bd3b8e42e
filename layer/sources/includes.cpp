#include "layer/sources/includes.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "shadow/capture/digest.h"
#include "shadow/model/build_options.h"
#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

constexpr size_t kLargestSource = size_t{64} << 20;

// The line without its comments. `in_comment` carries a block comment from line to line.
std::string code_of(std::string_view line, bool& in_comment) {
  std::string code;
  bool in_string = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (in_comment || (!in_string && pair == "/*")) {
      if (pair == (in_comment ? "*/" : "/*")) {
        in_comment = !in_comment;
        ++i;
      }
    } else if (!in_string && pair == "//") {
      break;
    } else if (pair[0] == '\\' || line.substr(i, 3) == "'\"'") {
      code += pair;
      ++i;
    } else {
      in_string = in_string != (line[i] == '"');
      code += line[i];
    }
  }
  return code;
}

std::optional<std::string_view> operand_of(std::string_view directive, std::string_view code) {
  code = trim(code);
  if (!code.starts_with('#')) return std::nullopt;
  code = trim(code.substr(1));
  if (!code.starts_with(directive)) return std::nullopt;
  code.remove_prefix(directive.size());
  if (!code.empty() && is_identifier_char(code[0])) return std::nullopt;
  return trim(code);
}

struct HeaderName {
  std::string path;
  // Written as <name>, which is not looked for beside the file that includes it.
  bool is_angled = false;
};

struct Header {
  fs::path file;
  std::string text;
};

std::optional<Header> read_header(const fs::path& path) {
  auto text = read_file(path, kLargestSource);
  if (!text || text->starts_with("\177ELF")) return std::nullopt;
  std::error_code ignored;
  return Header{fs::weakly_canonical(fs::absolute(path), ignored), std::move(*text)};
}

class Splicer {
 public:
  Splicer(std::string_view options, const EmbeddedHeaders& embedded) : embedded_(embedded) {
    for (const std::string& word : split_options(options)) {
      const size_t equals = word.find('=');
      if (word.starts_with("-I"))
        folders_.emplace_back(word.substr(2));
      else if (word.starts_with("-D") && equals != std::string::npos)
        macros_[word.substr(2, equals - 2)] = word.substr(equals + 1);
    }
  }

  void splice(std::string_view text, const fs::path& file) {
    open_files_.push_back(file);
    bool in_comment = false;
    bool guarded = false;
    std::string name = replace_all(file.filename().string(), "\"", "'");
    if (open_files_.size() > 1) resume(name, 1);
    size_t number = 0;
    bool is_after_branch = false;
    for (const std::string_view line : split(without_byte_order_mark(text), '\n')) {
      ++number;
      const bool began_in_comment = in_comment;
      const std::string code = code_of(line, in_comment);
      std::string rest = with_headers_found(line, file);
      const bool once = open_files_.size() > 1 && !guarded && operand_of("pragma", code) == "once";
      if (!began_in_comment && (once || include(code, file))) {
        if (once) {
          const std::string guard = cat("CLSHADOW_ONCE_", digest_of(file.string()));
          out_ += cat("#ifndef ", guard, "\n#define ", guard, '\n');
          guarded = true;
        }
        resume(name, number);
        rest = in_comment ? "/*" : "";
        spliced_ = true;
      }
      remember_macro(code);
      out_ += rest;
      out_ += '\n';
      follow_line_directive(code, name, number);
      // A #line inside a branch that is not taken has no effect, so repeat it behind the branch.
      is_after_branch = is_after_branch || ends_branch(code);
      if (in_comment || trim(line).ends_with('\\')) continue;
      if (std::exchange(is_after_branch, false) && spliced_) resume(name, number + 1);
    }
    if (guarded) out_ += "#endif\n";
    open_files_.pop_back();
  }

  std::string take() { return std::move(out_); }

 private:
  static bool ends_branch(const std::string& code) {
    return operand_of("endif", code) || operand_of("else", code) || operand_of("elif", code);
  }

  void resume(const std::string& name, size_t line) {
    out_ += cat("#line ", line, " \"", name, "\"\n");
  }

  // The text's own directives must still hold behind ours.
  static void follow_line_directive(const std::string& code, std::string& name, size_t& number) {
    std::string_view operand = operand_of("line", code).value_or(trim(code));
    if (operand.starts_with('#'))
      operand = trim(operand.substr(1));
    else if (!operand_of("line", code))
      return;
    size_t next = 0;
    if (std::from_chars(operand.begin(), operand.end(), next).ec != std::errc()) return;
    number = next - 1;
    if (const size_t quote = operand.find('"'); quote != operand.rfind('"'))
      name = operand.substr(quote + 1, operand.rfind('"') - quote - 1);
  }

  void remember_macro(const std::string& code) {
    const auto definition = operand_of("define", code);
    const size_t space = definition ? definition->find_first_of(" \t") : std::string_view::npos;
    if (!definition || space == std::string_view::npos) return;
    const std::string_view value = trim(definition->substr(space));
    // Only the compiler knows which of two definitions holds; an empty name finds no header.
    const auto [known, is_new] = macros_.emplace(definition->substr(0, space), value);
    if (!is_new && known->second != value) known->second.clear();
  }

  // Also takes the usual computed forms: `MACRO` and `STRINGIFY(FOLDER_MACRO/name.h)`.
  [[nodiscard]] HeaderName header_name(std::string_view operand, int depth = 0) const {
    if (operand.empty() || depth > 8) return {std::string(operand)};
    if (operand[0] == '"' || operand[0] == '<')
      return {std::string(operand.substr(1, operand.find_first_of("\">", 1) - 1)),
              operand[0] == '<'};
    if (const size_t open = operand.find('(');
        open != std::string_view::npos && operand.ends_with(')'))
      return header_name(trim(operand.substr(open + 1, operand.size() - open - 2)), depth + 1);
    const size_t slash = std::min(operand.find('/'), operand.size());
    const auto macro = macros_.find(std::string(operand.substr(0, slash)));
    if (macro == macros_.end()) return {std::string(operand)};
    HeaderName name = header_name(macro->second, depth + 1);
    name.path += operand.substr(slash);
    return name;
  }

  [[nodiscard]] std::optional<Header> find_embedded(const fs::path& name) const {
    const fs::path wanted = name.lexically_normal();
    for (const auto& [given, text] : embedded_)
      if (fs::path(given).lexically_normal() == wanted) return Header{wanted, text};
    return std::nullopt;
  }

  // OpenCL puts embedded headers before the -I folders, which go in their order. The rest is C's
  // custom: "name" is first looked for beside the including file, and drivers take the program's
  // own source to be in the working folder.
  [[nodiscard]] std::optional<Header> find(const HeaderName& name, const fs::path& from) const {
    std::optional<Header> header;
    const fs::path beside = from.parent_path() / name.path;
    if (!name.is_angled) header = from.is_absolute() ? read_header(beside) : find_embedded(beside);
    if (!header) header = find_embedded(name.path);
    if (!header && !name.is_angled && from == kMainFile) header = read_header(name.path);
    for (const fs::path& folder : folders_)
      if (!header) header = read_header(folder / name.path);
    return header ? header : read_header(name.path);
  }

  // The shadow has none of the folders to look in.
  [[nodiscard]] std::string with_headers_found(std::string_view line, const fs::path& from) const {
    constexpr std::string_view kTest = "__has_include";
    std::string text(line);
    for (size_t at = text.find(kTest); at != std::string::npos; at = text.find(kTest, at + 1)) {
      const size_t end = text.find(')', at);
      if (end == std::string::npos) break;
      const std::string_view call =
          trim(std::string_view(text).substr(0, end).substr(at + kTest.size()));
      if (call.starts_with('(') && find(header_name(trim(call.substr(1))), from))
        text.replace(at, end + 1 - at, "1");
    }
    return text;
  }

  // False if the line is to stay as it is.
  bool include(const std::string& code, const fs::path& from) {
    const auto operand = operand_of("include", code);
    if (!operand || out_.size() > kLargestSource) return false;
    const auto header = find(header_name(*operand), from);
    if (!header) return false;
    // A header that reaches itself again has a guard, which would leave nothing of it.
    if (std::ranges::count(open_files_, header->file) > 0) return true;
    splice(header->text, header->file);
    return true;
  }

  const EmbeddedHeaders& embedded_;
  std::vector<fs::path> folders_;
  std::map<std::string, std::string> macros_;
  std::vector<fs::path> open_files_;
  bool spliced_ = false;
  std::string out_;
};

}  // namespace

std::string splice_includes(const std::string& source, std::string_view options,
                            const EmbeddedHeaders& embedded) {
  if (!contains(source, "include")) return source;
  Splicer splicer(options, embedded);
  splicer.splice(source, kMainFile);
  return splicer.take();
}

}  // namespace clshadow
