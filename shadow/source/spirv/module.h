#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

#include "shadow/model/element_type.h"

namespace clshadow::spirv {

// A variable of DPC++'s that only a failed assertion writes, and that no kernel reads.
inline constexpr std::string_view kFailedAssertion = "SPIR_AssertHappenedMem";

struct Instruction {
  spv::Op op = spv::OpNop;
  // 0 where it has none.
  uint32_t type = 0;
  uint32_t result = 0;
  // The words that follow those.
  std::span<const uint32_t> operands;

  // 0 if there are not so many.
  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  [[nodiscard]] std::string text(size_t from) const;
  [[nodiscard]] bool is_one_of(std::initializer_list<spv::Op> some) const {
    return std::ranges::count(some, op) > 0;
  }
};

// A SPIR-V binary, taken apart. A damaged one gives wrong or empty answers, and no worse.
class Module {
 public:
  explicit Module(std::string_view bytes);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  // Empty if it is not SPIR-V.
  [[nodiscard]] std::span<const uint32_t> header() const;
  [[nodiscard]] const std::vector<Instruction>& instructions() const { return instructions_; }
  // 0 if there is none of that name.
  [[nodiscard]] uint32_t kernel(const std::string& name) const;
  // From the function's first parameter to its end.
  [[nodiscard]] std::span<const Instruction> body(uint32_t function) const;
  // An OpNop for an id that nothing defines.
  [[nodiscard]] const Instruction& definition(uint32_t id) const;
  [[nodiscard]] const Instruction& type_of(uint32_t id) const {
    return definition(definition(id).type);
  }
  [[nodiscard]] std::string name_of(uint32_t id) const;
  // The name under which a function or a variable is imported, or none.
  [[nodiscard]] std::string import_name_of(uint32_t id) const;
  // 0 if it exports nothing under that name.
  [[nodiscard]] uint32_t exported(const std::string& name) const;
  [[nodiscard]] bool is_decorated(uint32_t id, spv::Decoration how,
                                  std::optional<uint32_t> with = std::nullopt) const;

 private:
  void add(const Instruction& one);

  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
  std::map<uint32_t, size_t> definitions_;
  std::map<uint32_t, std::string> names_;
  std::map<std::string, uint32_t> kernels_;
  std::map<std::string, uint32_t> exports_;
  std::map<uint32_t, std::string> imports_;
  std::multimap<uint32_t, size_t> decorations_;
};

// Turns a module's types into ours, and collects them.
class Types {
 public:
  Types(const Module& module, std::vector<ElementType>& list) : module_(module), list_(list) {}

  // The type's place in the list.
  uint32_t place_of(uint32_t type, int depth = 0);

 private:
  struct Extent {
    uint64_t size = 0;
    uint64_t alignment = 1;
  };

  Extent add(ElementType& element, uint32_t id, const std::string& path, uint64_t offset,
             int depth);
  Extent add_members(ElementType& element, const Instruction& record, const std::string& path,
                     uint64_t offset, int depth);
  Extent extent_of(uint32_t type, int depth);

  const Module& module_;
  std::vector<ElementType>& list_;
  std::map<uint32_t, uint32_t> places_;
  std::map<uint32_t, Extent> extents_;
};

}  // namespace clshadow::spirv
