#include "shadow/engine/compile/headers.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

#include "shadow/capture/digest.h"
#include "shadow/engine/compile/front_end.h"
#include "shadow/engine/kernel.h"
#include "shadow/model/build_options.h"
#include "shadow/model/text.h"

namespace clshadow::engine {
namespace {

constexpr const char* kPreludePath = "/clshadow-prelude.h";

// One reading of one file, with the changes to its text by their offsets.
struct Inclusion {
  struct Change {
    size_t end = 0;
    std::string text;
    std::unique_ptr<Inclusion> header;
    // It only puts the line numbers right, behind a branch that may have had a header in it.
    bool ends_branch = false;
  };

  std::string path;
  std::string text;
  bool is_read_once = false;
  std::map<size_t, Change> changes;
};

std::string line_directive(unsigned line, const std::string& file) {
  return cat("\n#line ", line, " \"", replace_all(replace_all(file, "\\", "\\\\"), "\"", "'"),
             "\"\n");
}

void write_out(const Inclusion& file, std::string& out) {
  constexpr size_t kLargestSource = size_t{128} << 20;
  size_t done = file.text.size() - without_byte_order_mark(file.text).size();
  bool has_spliced = false;
  for (const auto& [start, change] : file.changes) {
    if (start < done || (change.ends_branch && !has_spliced) || out.size() > kLargestSource)
      continue;
    out.append(file.text, done, start - done);
    if (const Inclusion* header = change.header.get()) {
      const std::string guard = cat("CLSHADOW_ONCE_", digest_of(header->path));
      if (header->is_read_once) out += cat("\n#ifndef ", guard, "\n#define ", guard);
      out += line_directive(1, file_name(header->path));
      write_out(*header, out);
      out += header->is_read_once ? "\n\n#endif" : "\n";
    }
    out += change.text;
    has_spliced = true;
    done = change.end;
  }
  out.append(file.text, done);
}

// Adds what one run of the preprocessor does to the tree of inclusions.
class InclusionWatcher : public clang::PPCallbacks {
 public:
  InclusionWatcher(clang::Preprocessor& preprocessor, Inclusion& root, bool& may_have_missed)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        may_have_missed_(may_have_missed) {
    files_[sources_.getMainFileID()] = &root;
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*word*/,
                          llvm::StringRef /*name*/, bool /*is_angled*/,
                          clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                          llvm::StringRef /*folder*/, llvm::StringRef /*relative*/,
                          const clang::Module* /*module*/,
                          clang::SrcMgr::CharacteristicKind kind) override {
    entering_ = nullptr;
    Inclusion* from = file_at(hash);
    may_have_missed_ |= !file;
    if (!from || !file || clang::SrcMgr::isSystem(kind)) return;
    entering_ = &from->changes[sources_.getFileOffset(hash)];
    std::tie(entering_->end, entering_->text) = next_line_after(hash);
  }

  void FileChanged(clang::SourceLocation start, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind /*kind*/,
                   clang::FileID /*previous*/) override {
    Inclusion::Change* change = std::exchange(entering_, nullptr);
    if (reason != EnterFile || !change) return;
    const clang::FileID id = sources_.getFileID(start);
    const std::string path = sources_.getFilename(start).str();
    if (!change->header)
      change->header =
          std::make_unique<Inclusion>(Inclusion{path, sources_.getBufferData(id).str()});
    if (change->header->path == path) files_[id] = change->header.get();
  }

  void HasInclude(clang::SourceLocation name, llvm::StringRef /*name*/, bool /*is_angled*/,
                  clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind /*kind*/) override {
    const clang::SourceLocation place = sources_.getExpansionLoc(name);
    Inclusion* from = file_at(place);
    if (!from || !file) return;
    // The shadow has none of the folders to look in.
    const size_t start = from->text.rfind("__has_include", sources_.getFileOffset(place));
    const size_t end = from->text.find(')', start);
    if (end != std::string::npos && end >= sources_.getFileOffset(place))
      from->changes[start] = {end + 1, "1"};
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
    if (const Inclusion* from = file_at(range.getBegin())) {
      const size_t start = sources_.getFileOffset(range.getBegin());
      may_have_missed_ |=
          from->text.find("include", start) < sources_.getFileOffset(range.getEnd());
    }
  }

  void Elif(clang::SourceLocation word, clang::SourceRange /*condition*/,
            ConditionValueKind /*value*/, clang::SourceLocation /*first*/) override {
    end_branch(word);
  }
  void Else(clang::SourceLocation word, clang::SourceLocation /*first*/) override {
    end_branch(word);
  }
  void Endif(clang::SourceLocation word, clang::SourceLocation /*first*/) override {
    end_branch(word);
  }

  void EndOfMainFile() override {
    for (const auto& [id, inclusion] : files_)
      if (const clang::FileEntry* file = sources_.getFileEntryForID(id))
        inclusion->is_read_once |=
            preprocessor_.getHeaderSearchInfo().getFileInfo(file).isPragmaOnce;
  }

 private:
  Inclusion* file_at(clang::SourceLocation place) {
    const auto found = files_.find(sources_.getFileID(place));
    return found == files_.end() ? nullptr : found->second;
  }

  // Where the line after a directive starts, and the #line that gives it its own number.
  std::pair<size_t, std::string> next_line_after(clang::SourceLocation place) {
    const auto [id, offset] = sources_.getDecomposedLoc(place);
    const llvm::StringRef text = sources_.getBufferData(id);
    clang::Lexer lexer(sources_.getLocForStartOfFile(id), preprocessor_.getLangOpts(), text.begin(),
                       text.begin() + offset, text.end());
    lexer.setParsingPreprocessorDirective(true);
    clang::Token token{};
    do lexer.LexFromRawLexer(token);
    while (!token.isOneOf(clang::tok::eod, clang::tok::eof));
    const size_t end =
        std::min(text.find('\n', sources_.getFileOffset(token.getLocation())), text.size());
    const clang::PresumedLoc last =
        sources_.getPresumedLoc(sources_.getComposedLoc(id, static_cast<unsigned>(end)));
    const std::string name = last.getFilename();
    const bool is_own_name = name == sources_.getFilename(place);
    return {std::min(end + 1, text.size()),
            line_directive(last.getLine() + 1, is_own_name ? file_name(name) : name)};
  }

  void end_branch(clang::SourceLocation word) {
    Inclusion* from = file_at(word);
    if (!from) return;
    auto [start, text] = next_line_after(word);
    // The next line may be a directive with a change of its own.
    if (from->text[start - 1] == '\n')
      from->changes.try_emplace(start - 1,
                                Inclusion::Change{start, std::move(text), nullptr, true});
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  bool& may_have_missed_;
  std::map<clang::FileID, Inclusion*> files_;
  Inclusion::Change* entering_ = nullptr;
};

class WatchInclusions : public clang::PreprocessOnlyAction {
 public:
  WatchInclusions(Inclusion& root, bool& may_have_missed)
      : root_(root), may_have_missed_(may_have_missed) {}

 protected:
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.SetSuppressIncludeNotFoundError(true);
    preprocessor.addPPCallbacks(
        std::make_unique<InclusionWatcher>(preprocessor, root_, may_have_missed_));
    PreprocessOnlyAction::ExecuteAction();
  }

 private:
  Inclusion& root_;
  bool& may_have_missed_;
};

// A path from Windows gets a slash in front of its drive.
std::string rooted(const std::string& path, const Unit& unit) {
  if (unit.folder.starts_with('/')) return path.starts_with('/') ? path : unit.folder + path;
  std::string plain = replace_all(path, "\\", "/");
  if (plain.starts_with(kEmbeddedFolder)) return plain;
  if (plain.starts_with('/')) return cat('/', unit.folder.substr(0, 2), plain);
  return cat('/', plain.find(':') == 1 ? "" : unit.folder, plain);
}

bool has_embedded_headers(const Unit& unit) {
  return std::ranges::any_of(
      unit.headers, [](const Header& one) { return one.path.starts_with(kEmbeddedFolder); });
}

// OpenCL puts embedded headers before the -I folders, which go in their order. Drivers take the
// program's own source to be in the working folder.
std::vector<std::string> search_arguments(const Unit& unit) {
  const std::string working = rooted(".", unit);
  std::vector<std::string> arguments{"-include", kPreludePath, "-I", std::string(kEmbeddedFolder)};
  if (has_embedded_headers(unit))
    arguments.insert(arguments.end(),
                     {"-iquote", std::string(kEmbeddedFolder), "-iquote", working});
  for (const std::string& word : split_options(unit.options))
    if (word.starts_with("-I"))
      arguments.insert(arguments.end(), {"-I", rooted(word.substr(2), unit)});
  arguments.insert(arguments.end(), {"-I", working});
  if (!unit.folder.starts_with('/')) arguments.insert(arguments.end(), {"-I", "/"});
  return arguments;
}

// True if another view could find more.
bool watch_view(const Unit& unit, const CompilerView& view, Inclusion& root) {
  const auto copies = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto add = [&](const std::string& path, const std::string& text) {
    copies->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text, path));
  };
  add(root.path, root.text);
  add(kPreludePath, view.prelude.source);
  for (const Header& header : unit.headers) add(rooted(header.path, unit), header.text);
  // A name that macros put together from pieces has no copy, but may still be on this machine.
  const auto files =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  files->pushOverlay(copies);

  std::vector<std::string> arguments = search_arguments(unit);
  arguments.push_back(root.path);
  clang::IgnoringDiagConsumer silence;
  clang::CompilerInstance compiler;
  set_up(compiler, silence, {unit.source, view.prelude.options}, view.extensions, arguments);
  compiler.createFileManager(files);
  bool may_have_missed = false;
  WatchInclusions action(root, may_have_missed);
  compiler.ExecuteAction(action);
  return may_have_missed || compiler.getDiagnostics().hasErrorOccurred();
}

}  // namespace

SplicedSource splice_headers(const SpliceJob& job) {
  Inclusion root{has_embedded_headers(job.unit) ? cat(kEmbeddedFolder, '/', kMainFile)
                                                : rooted(std::string(kMainFile), job.unit),
                 job.unit.source};
  for (const CompilerView& view : job.views)
    if (!watch_view(job.unit, view, root) && &view == job.views.data()) break;
  SplicedSource spliced;
  write_out(root, spliced.source);
  return spliced;
}

}  // namespace clshadow::engine
