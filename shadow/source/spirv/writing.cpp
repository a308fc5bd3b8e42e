#include "shadow/source/spirv/writing.h"

namespace clshadow::spirv {

void append(Words& words, spv::Op op, const Words& operands) {
  words.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
  words.insert(words.end(), operands.begin(), operands.end());
}

void append(Words& words, const Instruction& one) {
  Words operands;
  if (one.type != 0) operands.push_back(one.type);
  if (one.result != 0) operands.push_back(one.result);
  operands.insert(operands.end(), one.operands.begin(), one.operands.end());
  append(words, one.op, operands);
}

Words with_text(Words words, std::string_view text) {
  const size_t start = words.size();
  words.resize(start + text.size() / sizeof(uint32_t) + 1);
  text.copy(reinterpret_cast<char*>(&words[start]), text.size());
  return words;
}

std::string bytes_of(std::initializer_list<const Words*> parts) {
  std::string bytes;
  for (const Words* part : parts)
    bytes.append(reinterpret_cast<const char*>(part->data()), part->size() * sizeof(uint32_t));
  return bytes;
}

bool is_definition(const Instruction& one) {
  return one.op == spv::OpTypeForwardPointer ||
         (one.result != 0 &&
          !one.is_one_of({spv::OpExtInstImport, spv::OpString, spv::OpDecorationGroup}));
}

}  // namespace clshadow::spirv
