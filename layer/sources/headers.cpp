#include "layer/sources/headers.h"

#include <algorithm>
#include <set>

#include "layer/quietly.h"
#include "shadow/model/build_options.h"
#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

constexpr size_t kMostHeaderBytes = size_t{64} << 20;
constexpr size_t kMostLookups = 1 << 18;

bool is_path_char(char c) {
  return is_identifier_char(c) || contains("./-+", {&c, 1}) || static_cast<signed char>(c) < 0;
}

class HeaderSearch {
 public:
  explicit HeaderSearch(Unit& unit) : unit_(unit) {
    add_folder(".");
    for (const std::string& word : split_options(unit.options)) {
      const std::string value = word.substr(word.starts_with("-I") ? 2 : word.find('=') + 1);
      if (word.starts_with("-I") || (word.starts_with("-D") && contains(value, "/")))
        add_folder(value);
      if (!word.starts_with("-D")) continue;
      add_names_in(value);
      names_.insert(value);
    }
  }

  void add_directives_of(std::string_view text) {
    bool continues = false;
    for (const std::string_view line : split(without_byte_order_mark(text), '\n')) {
      const std::string_view code = trim(line);
      const bool is_directive = continues || code.starts_with('#') || contains(code, "#include");
      if (is_directive) add_names_in(code);
      continues = is_directive && code.ends_with('\\');
    }
  }

  // Each file that is found can bring further names and another folder.
  void run() {
    for (size_t known = SIZE_MAX; std::exchange(known, tried_.size()) != tried_.size();)
      for (const fs::path& folder : folders_)
        for (const std::string& name : names_)
          // A name need not be in the encoding that this system's paths take.
          if (tried_.size() < kMostLookups) quietly([&] { take(folder / path_of(name)); });
  }

 private:
  void add_folder(const std::string& name) {
    quietly([&] {
      const fs::path path = path_of(name);
      if (fs::is_directory(path)) folders_.insert((fs::absolute(path) / "").lexically_normal());
    });
  }

  void add_names_in(std::string_view text) {
    for (const char* quotes : {"\"\"", "<>"})
      for (size_t open = text.find(quotes[0]); open != std::string_view::npos;) {
        const size_t close = text.find(quotes[1], open + 1);
        if (close == std::string_view::npos) break;
        names_.emplace(text.substr(open + 1, close - open - 1));
        open = text.find(quotes[0], close + 1);
      }
    // Macros can make a string of a word, and put a folder in place of its start.
    for (const auto* at = text.begin();
         (at = std::find_if(at, text.end(), is_path_char)) != text.end();) {
      const auto* start = std::exchange(at, std::find_if_not(at, text.end(), is_path_char));
      const std::string_view word(start, at);
      if (!contains(word, ".")) continue;
      names_.emplace(word);
      for (size_t i = 0; i < word.size(); ++i)
        if (word[i] == '/') names_.emplace(word.substr(i + 1));
    }
  }

  void take(const fs::path& place) {
    const fs::path path = place.lexically_normal();
    if (!tried_.insert(path).second) return;
    std::optional<std::string> text = read_file(place, room_);
    if (!text || text->find('\0') < text->find_last_not_of('\0')) return;
    room_ -= text->size();
    add_directives_of(*text);
    folders_.insert(path.parent_path() / "");
    unit_.headers.push_back({path.generic_string(), std::move(*text)});
  }

  Unit& unit_;
  std::set<fs::path> folders_;
  std::set<std::string> names_;
  std::set<fs::path> tried_;
  size_t room_ = kMostHeaderBytes;
};

}  // namespace

Unit with_headers(Unit unit, const EmbeddedHeaders& embedded) {
  if (!mentions(unit.source, "include") && !mentions(unit.source, "__has_include")) return unit;
  std::error_code ignored;
  unit.folder = (fs::current_path(ignored) / "").generic_string();
  if (unit.folder.empty()) unit.folder = "/";
  HeaderSearch search(unit);
  search.add_directives_of(unit.source);
  for (const auto& [name, text] : embedded) {
    unit.headers.push_back({cat(kEmbeddedFolder, '/', name), text});
    search.add_directives_of(text);
  }
  search.run();
  return unit;
}

}  // namespace clshadow
