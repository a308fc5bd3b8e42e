#pragma once

#include <memory>
#include <optional>

#include "shadow/model/call.h"

namespace llvm::symbolize {
class LLVMSymbolizer;
}

namespace clshadow {

// Looks up places in the application's modules. For one thread at a time.
class Symbols {
 public:
  struct Variable {
    std::string name;
    uint64_t start = 0;
    uint64_t size = 0;
  };

  Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  ~Symbols();

  // With functions, files and lines where the modules have them, and frames for inlined calls.
  std::vector<Call> looked_up(std::vector<Call> calls);
  std::optional<Variable> variable_at(const Frame& place);

 private:
  void add_frames(const Frame& raw, std::vector<Frame>& stack);

  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> symbolizer_;
};

}  // namespace clshadow
