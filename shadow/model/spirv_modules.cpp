#include "shadow/model/spirv_modules.h"

#include "shadow/model/blob.h"

namespace clshadow {

// No instruction starts with the word that a module does.
std::vector<std::string_view> spirv_modules(std::string_view all) {
  constexpr uint32_t kMagicNumber = 0x07230203;
  constexpr size_t kWord = sizeof(uint32_t);
  constexpr size_t kHeader = 5 * kWord;
  std::vector<std::string_view> modules;
  size_t start = 0;
  for (size_t at = kHeader; at + kWord <= all.size();) {
    const auto first = load<uint32_t>(&all[at]);
    if (first >> 16 == 0) break;
    if (first == kMagicNumber) {
      modules.push_back(all.substr(start, at - start));
      start = at;
    }
    at += first == kMagicNumber ? kHeader : (first >> 16) * kWord;
  }
  modules.push_back(all.substr(start));
  return modules;
}

}  // namespace clshadow
