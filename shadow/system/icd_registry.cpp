#include "shadow/system/icd_registry.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/system/environment.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

constexpr const char* kSystemVendors = "/etc/OpenCL/vendors";

void add_library(std::vector<std::string>& libraries, std::string library) {
  if (!library.empty() && std::ranges::find(libraries, library) == libraries.end())
    libraries.push_back(std::move(library));
}

void add_folder(std::vector<std::string>& libraries, const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder, ignored))
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  std::ranges::sort(files);
  for (const fs::path& file : files) add_library(libraries, icd_library_in(file));
}

}  // namespace

std::string icd_library_in(const std::string& icd_file) {
  return std::string(trim(read_file(icd_file, 4096).value_or("")));
}

std::vector<std::string> visible_icd_libraries() {
  std::vector<std::string> libraries;
  const fs::path vendors = variable("OPENCL_VENDOR_PATH").value_or(kSystemVendors);
  const fs::path chosen = variable("OCL_ICD_VENDORS").value_or(vendors);
  std::error_code ignored;
  if (fs::is_directory(chosen, ignored))
    add_folder(libraries, chosen);
  else if (chosen.extension() != ".icd")
    add_library(libraries, chosen);
  else
    add_library(libraries, icd_library_in(fs::exists(chosen, ignored) ? chosen : vendors / chosen));
  // Last, because ocl-icd ignores this variable.
  const std::string listed = variable("OCL_ICD_FILENAMES").value_or("");
  for (const std::string_view library : split(listed, ':'))
    add_library(libraries, std::string(library));
  return libraries;
}

std::vector<std::string> installed_icd_libraries() {
  std::vector<std::string> libraries;
  add_folder(libraries, kSystemVendors);
  add_folder(libraries, "/usr/local/etc/OpenCL/vendors");
  if (const auto prefix = variable("CONDA_PREFIX"))
    add_folder(libraries, fs::path(*prefix) / "etc/OpenCL/vendors");
  for (std::string& library : visible_icd_libraries()) add_library(libraries, std::move(library));
  return libraries;
}

}  // namespace clshadow
