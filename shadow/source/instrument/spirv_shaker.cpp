#include "shadow/source/instrument/spirv_shaker.h"

#include <spirv/unified1/OpenCL.std.h>

#include <bit>
#include <cfloat>
#include <cmath>

#include "shadow/source/instrument/control.h"

namespace clshadow {

uint32_t Shaker::number(uint32_t bits, double value) {
  if (bits == 32)
    return out_.constant(float_type(bits), {std::bit_cast<uint32_t>(static_cast<float>(value))});
  const auto halves = std::bit_cast<std::array<uint32_t, 2>>(value);
  return out_.constant(float_type(bits), {halves[0], halves[1]});
}

uint32_t Shaker::shake(uint32_t bits, uint32_t value, uint32_t error, uint32_t least_step,
                       bool is_built_in) {
  uint32_t& function = functions_[bits];
  if (function == 0) function = out_.new_id();
  return out_.emit(
      spv::OpFunctionCall, float_type(bits),
      {function, value, error, least_step, word(2 * ++sites_ + (is_built_in ? 1 : 0))});
}

void Shaker::define_functions() {
  for (const auto& [bits, function] : functions_) define(bits, function);
}

uint32_t Shaker::control_word(size_t offset) {
  const uint32_t address = out_.constant(out_.type(spv::OpTypeInt, {64, 0}),
                                         {static_cast<uint32_t>(kControlAddress + offset), 0});
  const uint32_t pointer =
      out_.type(spv::OpTypePointer, {spv::StorageClassCrossWorkgroup, word_type()});
  return out_.emit(spv::OpLoad, word_type(), {out_.emit(spv::OpConvertUToPtr, pointer, {address})});
}

// The same value at the same site errs the same way, as on a real device.
uint32_t Shaker::hash(uint32_t bits, uint32_t value, uint32_t site) {
  const auto on_words = [&](spv::Op op, uint32_t a, uint32_t b) {
    return out_.emit(op, word_type(), {a, b});
  };
  const auto mixed = [&](uint32_t x, uint32_t with) {
    x = on_words(spv::OpBitwiseXor, x, with);
    for (const uint32_t factor : {0x7feb352dU, 0x846ca68bU})
      x = on_words(spv::OpIMul,
                   on_words(spv::OpBitwiseXor, x, on_words(spv::OpShiftRightLogical, x, word(15))),
                   word(factor));
    return x;
  };
  const uint32_t start = mixed(on_words(spv::OpIMul, site, word(4099)),
                               control_word(offsetof(ControlHeader, noise_seed)));
  if (bits == 32) return mixed(start, out_.emit(spv::OpBitcast, word_type(), {value}));
  const uint32_t pair =
      out_.emit(spv::OpBitcast, out_.type(spv::OpTypeVector, {word_type(), 2}), {value});
  const uint32_t low = mixed(start, on_words(spv::OpCompositeExtract, pair, 0));
  return mixed(low, on_words(spv::OpCompositeExtract, pair, 1));
}

void Shaker::define(uint32_t bits, uint32_t function) {
  const uint32_t real = float_type(bits);
  const auto test = [&](spv::Op op, uint32_t a, uint32_t b) {
    return out_.emit(op, truth_type(), {a, b});
  };
  const auto choose = [&](uint32_t condition, uint32_t yes, uint32_t no) {
    return out_.emit(spv::OpSelect, real, {condition, yes, no});
  };
  const auto has_any = [&](uint32_t of, uint32_t mask) {
    return test(spv::OpINotEqual, out_.emit(spv::OpBitwiseAnd, word_type(), {of, word(mask)}),
                word(0));
  };
  // Inlined at every operation, it would make a large kernel slow to build.
  spirv::append(out_.code, spv::OpFunction,
                {real, function, spv::FunctionControlDontInlineMask,
                 out_.type(spv::OpTypeFunction, {real, real, real, real, word_type()})});
  const uint32_t value = out_.emit(spv::OpFunctionParameter, real, {});
  const uint32_t error = out_.emit(spv::OpFunctionParameter, real, {});
  const uint32_t least_step = out_.emit(spv::OpFunctionParameter, real, {});
  const uint32_t site = out_.emit(spv::OpFunctionParameter, word_type(), {});
  spirv::append(out_.code, spv::OpLabel, {out_.new_id()});
  const uint32_t zero = number(bits, 0);
  const uint32_t coins = hash(bits, value, site);
  const uint32_t scale = control_word(offsetof(ControlHeader, noise_scale));
  const uint32_t bias = control_word(offsetof(ControlHeader, noise_bias));
  const uint32_t is_built_in = has_any(site, 1);

  const uint32_t scaled =
      out_.emit(spv::OpFMul, real, {error, out_.emit(spv::OpConvertUToF, real, {scale})});
  const uint32_t size = choose(test(spv::OpIEqual, scale, word(0)),
                               choose(has_any(coins, 3U << 29), zero, least_step),
                               choose(is_built_in, error, scaled));
  const uint32_t is_biased = test(spv::OpLogicalAnd, is_built_in, has_any(bias, 1));
  const uint32_t goes_down =
      has_any(out_.emit(spv::OpSelect, word_type(), {is_biased, bias, coins}), 1U << 31);
  const uint32_t moved = out_.emit(
      spv::OpFAdd, real, {value, choose(goes_down, out_.emit(spv::OpFNegate, real, {size}), size)});
  const uint32_t errs = test(spv::OpLogicalAnd, test(spv::OpFOrdGreaterThan, error, zero),
                             test(spv::OpFOrdLessThan, error, number(bits, INFINITY)));
  const uint32_t result = choose(errs, moved, value);

  const uint32_t is_flushed = test(
      spv::OpLogicalAnd, has_any(control_word(offsetof(ControlHeader, flush_denormals)), bits / 8),
      test(spv::OpFOrdLessThan, out_.call(OpenCLLIB::Fabs, real, {result}),
           number(bits, bits == 32 ? FLT_MIN : DBL_MIN)));
  const uint32_t last = choose(is_flushed, zero, result);
  spirv::append(out_.code, spv::OpReturnValue, {last});
  spirv::append(out_.code, spv::OpFunctionEnd, {});
}

}  // namespace clshadow
