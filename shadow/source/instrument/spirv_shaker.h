#pragma once

#include "shadow/source/spirv/builder.h"

namespace clshadow {

// Writes the SPIR-V that moves one float or double by its error, as kernels/prelude/noise.cl does.
class Shaker {
 public:
  explicit Shaker(spirv::Builder& out) : out_(out) {}

  // `bits` is the width of the two values. An error that is not above 0 leaves the value.
  uint32_t shake(uint32_t bits, uint32_t value, uint32_t error, uint32_t least_step,
                 bool is_built_in);
  // Call once, behind the module's own functions.
  void define_functions();

  uint32_t float_type(uint32_t bits) { return out_.type(spv::OpTypeFloat, {bits}); }
  uint32_t truth_type() { return out_.type(spv::OpTypeBool, {}); }
  uint32_t number(uint32_t bits, double value);

 private:
  uint32_t word_type() { return out_.type(spv::OpTypeInt, {32, 0}); }
  uint32_t word(uint32_t value) { return out_.constant(word_type(), {value}); }
  uint32_t control_word(size_t offset);
  uint32_t hash(uint32_t bits, uint32_t value, uint32_t site);
  void define(uint32_t bits, uint32_t function);

  spirv::Builder& out_;
  // By width.
  std::map<uint32_t, uint32_t> functions_;
  uint32_t sites_ = 0;
};

}  // namespace clshadow
