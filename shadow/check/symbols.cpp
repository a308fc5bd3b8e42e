#include "shadow/check/symbols.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <algorithm>

namespace clshadow {
namespace {

std::string known_name(const std::string& name) {
  return name == llvm::DILineInfo::BadString ? "" : name;
}

}  // namespace

Symbols::Symbols() : symbolizer_(std::make_unique<llvm::symbolize::LLVMSymbolizer>()) {}
Symbols::~Symbols() = default;

void Symbols::add_frames(const Frame& raw, std::vector<Frame>& stack) {
  const auto found =
      llvm::expectedToStdOptional(symbolizer_->symbolizeInlinedCode(raw.module, {raw.offset}));
  if (!found || found->getNumberOfFrames() == 0) return stack.push_back(raw);
  for (uint32_t i = 0; i < found->getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& place = found->getFrame(i);
    stack.push_back({raw.module, raw.offset, known_name(place.FunctionName),
                     place.Line > 0 ? known_name(place.FileName) : "", place.Line});
  }
}

std::vector<Call> Symbols::looked_up(std::vector<Call> calls) {
  for (Call& call : calls) {
    for (const Frame& raw : std::exchange(call.stack, {})) add_frames(raw, call.stack);
    if (const auto main = std::ranges::find(call.stack, "main", &Frame::function);
        main != call.stack.end())
      call.stack.erase(main + 1, call.stack.end());
  }
  return calls;
}

std::optional<Symbols::Variable> Symbols::variable_at(const Frame& place) {
  const auto found =
      llvm::expectedToStdOptional(symbolizer_->symbolizeData(place.module, {place.offset}));
  if (!found || place.offset - found->Start >= found->Size) return std::nullopt;
  return Variable{found->Name, found->Start, found->Size};
}

}  // namespace clshadow
