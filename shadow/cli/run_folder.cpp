#include "shadow/cli/run_folder.h"

#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/model/text.h"
#include "shadow/report/merge.h"
#include "shadow/system/own_programs.h"

namespace clshadow {

RunFolder::RunFolder(fs::path out) : out_(std::move(out)), path_(out_) {
  make_writable_folder(out_);
  lock_ = FolderLock(out_, FolderLock::Patience::gives_up);
  if (lock_) {
    for (const fs::path& file : results_files_in(out_)) earlier_.insert(file);
    return;
  }
  const auto own = make_unique_folder(out_ / "run-");
  if (!own) throw WrongCall(cat("cannot make a folder in ", out_.string(), ": ", error_text()));
  path_ = *own;
  // Captures still go to the one folder, under its one limit.
  make_private_folder(out_ / "captures");
  fs::create_directory_symlink("../captures", path_ / "captures");
}

std::vector<fs::path> RunFolder::collect() {
  std::vector<fs::path> files = results_files_in(path_);
  if (path_ == out_) {
    // A checker never puts a dot in a file's stem.
    std::erase_if(files, [&](const fs::path& file) {
      return earlier_.contains(file) || file.stem().has_extension();
    });
    return files;
  }
  for (fs::path& file : files) {
    const fs::path moved = out_ / cat(path_.filename().string(), '.', file.filename().string());
    fs::rename(file, moved);
    file = moved;
  }
  // The subfolder stays: findings on standard error have named their captures through it.
  return files;
}

}  // namespace clshadow
