#include "shadow/system/shareable.h"

#include "shadow/system/mapping.h"
#include "shadow/system/parallel.h"

namespace clshadow {

Blob shareable(std::string_view bytes) {
  constexpr size_t kSmallestShared = size_t{1} << 20;
  if (bytes.size() >= kSmallestShared) {
    const auto shared = std::make_shared<std::pair<Descriptor, Mapping>>();
    auto& [file, memory] = *shared;
    file = memory_file("clshadow-memory", bytes.size());
    memory = Mapping(bytes.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file.get());
    if (memory) {
      copy_in_parallel(bytes, memory.data());
      return {shared, {memory.data(), bytes.size()}, {file.get(), 0}};
    }
  }
  return Blob(std::string(bytes));
}

}  // namespace clshadow
