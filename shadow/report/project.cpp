#include "shadow/report/project.h"

#include <algorithm>
#include <deque>
#include <fstream>

#include "shadow/model/build_options.h"
#include "shadow/model/text.h"
#include "shadow/system/clock.h"

namespace clshadow {
namespace {

constexpr Seconds kSearchTime{1};
constexpr uint64_t kLargestFile = uint64_t{4} << 20;

fs::path repository_round(const fs::path& start) {
  std::error_code ignored;
  for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path())
    if (fs::exists(folder / ".git", ignored)) return folder;
  return start;
}

bool may_hold_kernels(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension.size() > 1 &&
         mentions("cl clh clcpp ocl opencl h hh hpp inc inl in c cc cpp cxx py rs java cs go jl",
                  extension.substr(1));
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder, Clock::time_point deadline) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator entry(folder, error), end; entry != end && Clock::now() < deadline;
       entry.increment(error))
    entries.push_back(*entry);
  std::ranges::sort(entries);
  return entries;
}

// Level by level. Build folders hold copies, and so join those that come later.
void add_sources_under(std::deque<fs::path> folders, std::deque<fs::path> later,
                       std::vector<fs::path>& files) {
  const Clock::time_point deadline = from_now(kSearchTime);
  for (; !(folders.empty() && later.empty()) && Clock::now() < deadline; folders.pop_front()) {
    if (folders.empty()) folders.swap(later);
    std::error_code error;
    for (const fs::directory_entry& entry : entries_of(folders.front(), deadline)) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.') || (entry.is_symlink(error) && entry.is_directory(error))) continue;
      if (entry.is_directory(error))
        (name.starts_with("build") ? later : folders).push_back(entry.path());
      else if (may_hold_kernels(entry.path()))
        files.push_back(entry.path());
    }
  }
}

struct Statement {
  std::string_view text;
  uint32_t line;
};

// Applications strip or blank comments, so those do not count.
template <class Lines>
std::vector<Statement> statements_of(const Lines& lines, uint32_t first) {
  std::vector<Statement> statements;
  for (const std::string_view line : lines) {
    const std::string_view code = trim(line.substr(0, line.find("//")));
    if (!code.empty()) statements.push_back({code, first});
    ++first;
  }
  return statements;
}

// A line of the file may have more on it, as it does in a string literal. Nothing unless the whole
// passage is there, and only once.
std::optional<uint32_t> line_in(std::string_view file, const Location& location) {
  constexpr size_t kLeastCharacters = 30;
  const std::vector<Statement> wanted = statements_of(location.passage, location.passage_start);
  const auto own = std::ranges::find(wanted, location.line, &Statement::line);
  size_t characters = 0;
  for (const Statement& statement : wanted) characters += statement.text.size();
  if (own == wanted.end() || characters < kLeastCharacters || !contains(file, own->text))
    return std::nullopt;
  const std::vector<Statement> all = statements_of(split(file, '\n'), 1);
  const auto holds = [](const Statement& line, const Statement& part) {
    return contains(line.text, part.text);
  };
  const auto first = std::search(all.begin(), all.end(), wanted.begin(), wanted.end(), holds);
  if (first == all.end()) return std::nullopt;
  const uint32_t line = first[own - wanted.begin()].line;
  const bool is_alone =
      std::search(first + 1, all.end(), wanted.begin(), wanted.end(), holds) == all.end();
  return is_alone || line == location.line ? std::optional(line) : std::nullopt;
}

// Headers are named by their last part alone. A name from #line may be anything.
bool may_be(const Location& location, const fs::path& file) {
  return location.file.empty() || file.filename() == file_name(location.file);
}

// A file that has the passage at the very same line ends the search. Otherwise the passage must be
// in only one, or in copies of one.
struct Search {
  explicit Search(Location& wanted) : location(wanted) {}

  void look_at(const fs::path& path, const std::string& text) {
    const std::optional<uint32_t> found = line_in(text, location);
    if (!found) return;
    is_exact = found == location.line;
    const size_t hash = std::hash<std::string>()(text);
    is_ambiguous = !is_exact && !file.empty() && (is_ambiguous || hash != hash_of_text);
    if (!is_exact && !file.empty()) return;
    file = path;
    line = *found;
    hash_of_text = hash;
  }

  Location& location;
  fs::path file;
  uint32_t line = 0;
  size_t hash_of_text = 0;
  bool is_exact = false;
  bool is_ambiguous = false;
};

}  // namespace

Project::Project(const std::string& folder) {
  std::error_code ignored;
  root_ = folder.empty() ? repository_round(fs::current_path(ignored))
                         : fs::weakly_canonical(fs::absolute(folder, ignored), ignored);
}

std::optional<std::string> Project::inside(const fs::path& path) const {
  std::error_code error;
  const fs::path real = fs::canonical(root_ / path, error);
  const fs::path relative = real.lexically_relative(root_);
  if (error || relative.empty() || *relative.begin() == ".." || !fs::is_regular_file(real, error))
    return std::nullopt;
  return relative.string();
}

// The likeliest come first.
std::vector<fs::path> Project::candidates(const Finding& finding) const {
  std::vector<fs::path> files;
  // Only a live launch has calls, and a process whose command line may name the file.
  std::ifstream words(
      finding.calls.empty() ? "" : cat("/proc/", finding.origin.process.pid, "/cmdline"));
  for (std::string word; std::getline(words, word, '\0');)
    if (may_hold_kernels(word)) files.emplace_back(word);
  std::deque<fs::path> included;
  for (const std::string& word : split_options(finding.options))
    if (word.starts_with("-I")) included.emplace_back(word.substr(2));
  add_sources_under({root_}, std::move(included), files);
  for (const Call& call : finding.calls)
    for (const Frame& frame : call.stack)
      if (frame.line > 0) files.emplace_back(frame.file);
  return files;
}

void Project::find_originals(Finding& finding) const {
  if (std::ranges::all_of(finding.locations,
                          [](const Location& one) { return one.passage.empty(); }))
    return;
  const std::vector<fs::path> files = candidates(finding);
  std::vector<Search> searches(finding.locations.begin(), finding.locations.end());
  const Clock::time_point deadline = from_now(kSearchTime);
  for (auto file = files.begin(); file != files.end() && Clock::now() < deadline; ++file) {
    std::optional<std::string> text;
    for (Search& search : searches) {
      if (search.is_exact || !may_be(search.location, *file)) continue;
      if (!text) text = read_file(*file, kLargestFile).value_or("");
      search.look_at(*file, *text);
    }
  }
  for (const Search& search : searches) {
    if (search.file.empty() || search.is_ambiguous) continue;
    std::error_code ignored;
    const fs::path whole = fs::absolute(search.file, ignored).lexically_normal();
    search.location.file = inside(whole).value_or(whole.string());
    search.location.line = search.line;
  }
}

}  // namespace clshadow
