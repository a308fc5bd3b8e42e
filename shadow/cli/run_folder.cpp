#include "shadow/cli/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>

#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/model/text.h"
#include "shadow/report/merge.h"

namespace clshadow {

RunFolder::RunFolder(fs::path out) : out_(std::move(out)), path_(out_) {
  make_writable_folder(out_);
  lock_ = Descriptor(open(out_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) {
    for (const fs::path& file : results_files_in(out_)) earlier_.insert(file);
    return;
  }
  std::string own = out_ / "run-XXXXXX";
  if (!mkdtemp(own.data())) throw WrongCall(cat("cannot make ", own, ": ", error_text()));
  path_ = own;
  // Captures still go to the one folder, under its one limit.
  mkdir((out_ / "captures").c_str(), 0700);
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
