#include "shadow/source/instrument/spirv_noise.h"

#include <spirv/unified1/OpenCL.std.h>

#include <cfloat>

#include "shadow/model/text.h"
#include "shadow/source/instrument/spirv_shaker.h"
#include "shadow/source/spirv/debug_lines.h"
#include "shadow/source/spirv/needs.h"

namespace clshadow {
namespace {

using spirv::Instruction;

// OpenCL.std's functions on floats, in the order of their numbers.
constexpr std::string_view kFloatFunctions =
    "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos "
    "cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp "
    "hypot ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan "
    "nextafter pow pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt "
    "tan tanh tanpi tgamma trunc half_cos half_divide half_exp half_exp2 half_exp10 half_log "
    "half_log2 half_log10 half_powr half_recip half_rsqrt half_sin half_sqrt half_tan "
    "native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2 "
    "native_log10 native_powr native_recip native_rsqrt native_sin native_sqrt native_tan "
    "fclamp degrees fmax_common fmin_common mix radians step smoothstep sign cross distance "
    "length normalize fast_distance fast_length fast_normalize ";

class SpirvNoise {
 public:
  SpirvNoise(const spirv::Module& module, const MathRules& rules)
      : module_(module), rules_(rules), out_(module), shaker_(out_) {
    for (const Instruction& one : module.instructions())
      if (is_fast_math(one) && (one[2] & spv::FPFastMathModeFastMask)) relaxed_.insert(one[0]);
  }

  std::string run(const std::set<uint32_t>& needed) {
    bool is_code = false;
    for (const Instruction& one : module_.instructions()) {
      is_code = is_code || one.op == spv::OpFunction;
      if (is_code && !(needed.contains(one.result) && add_noisy(one)))
        spirv::append(out_.code, one);
    }
    shaker_.define_functions();
    // With fast maths the driver could decide that every sum is exact.
    return out_.finish([&](const Instruction& one) {
      return is_fast_math(one) || (one.op == spv::OpDecorate && replaced_.contains(one[0]));
    });
  }

 private:
  // An inexact operation, with the operands that its error depends on.
  struct Operation {
    std::string name;
    uint32_t first = 0;
    uint32_t second = 0;
  };

  static bool is_fast_math(const Instruction& one) {
    return one.op == spv::OpDecorate && one[1] == spv::DecorationFPFastMathMode;
  }

  [[nodiscard]] Operation operation_of(const Instruction& one) const {
    static const std::vector<std::string_view> names = split(kFloatFunctions, ' ');
    if (one.op == spv::OpFAdd) return {"+", one[0], one[1]};
    if (one.op == spv::OpFSub) return {"-", one[0], one[1]};
    if (one.op == spv::OpFMul || one.op == spv::OpVectorTimesScalar) return {"*", one[0], one[1]};
    if (one.op == spv::OpFDiv) return {"divide", one[0], one[1]};
    if (one.op == spv::OpDot) return {"dot", one[0], one[1]};
    if (one.op == spv::OpImageSampleExplicitLod) return {"read_imagef"};
    if (one.is_one_of({spv::OpGroupFAdd, spv::OpGroupNonUniformFAdd, spv::OpGroupFMulKHR,
                       spv::OpGroupNonUniformFMul}))
      return {"work_group_reduce_add", one[2]};
    if (spirv::set_of(module_, one) != "OpenCL.std" || one[1] >= names.size()) return {};
    return {std::string(names[one[1]]), one[2], one[3]};
  }

  static uint32_t lanes_in(const Instruction& type) {
    return type.op == spv::OpTypeVector ? std::min(type[1], 16U) : 1;
  }

  // One lane of a value of the result's kind. A half is widened, so that it needs no code of its
  // own.
  uint32_t lane_of(uint32_t value, const Instruction& type, uint32_t lane) {
    if (type.op == spv::OpTypeVector)
      value = out_.emit(spv::OpCompositeExtract, scalar_, {value, lane});
    return scalar_ == real_ ? value : out_.emit(spv::OpFConvert, real_, {value});
  }
  uint32_t operand(uint32_t id, uint32_t lane) { return lane_of(id, module_.type_of(id), lane); }
  uint32_t with(spv::Op op, uint32_t a, uint32_t b) { return out_.emit(op, real_, {a, b}); }
  uint32_t size_of(uint32_t value) { return out_.call(OpenCLLIB::Fabs, real_, {value}); }
  uint32_t times(uint32_t value, double factor) {
    return with(spv::OpFMul, value, shaker_.number(bits_, factor));
  }
  uint32_t length_of(uint32_t id) {
    uint32_t sum = size_of(operand(id, 0));
    for (uint32_t lane = 1; lane < lanes_in(module_.type_of(id)); ++lane)
      sum = with(spv::OpFAdd, sum, size_of(operand(id, lane)));
    return sum;
  }

  // An exact sum or product stays exact, as it does on every device.
  uint32_t error_of_arithmetic(const Operation& operation, uint32_t result, uint32_t lane,
                               uint32_t step) {
    const uint32_t a = operand(operation.first, lane);
    uint32_t b = operand(operation.second, lane);
    if (operation.name == "-") b = out_.emit(spv::OpFNegate, real_, {b});
    const auto lost_of = [&](uint32_t x, uint32_t y) {
      return size_of(with(spv::OpFSub, with(spv::OpFSub, result, x), y));
    };
    const uint32_t lost =
        operation.name == "*"
            ? out_.call(OpenCLLIB::Fma, real_, {a, b, out_.emit(spv::OpFNegate, real_, {result})})
            : with(spv::OpFAdd, lost_of(a, b), lost_of(b, a));
    const uint32_t zero = shaker_.number(bits_, 0);
    const uint32_t is_exact = out_.emit(spv::OpFOrdEqual, shaker_.truth_type(), {lost, zero});
    return out_.emit(spv::OpSelect, real_, {is_exact, zero, step});
  }

  uint32_t error_of_built_in(const Operation& operation, const PlainBound& bound, uint32_t result,
                             uint32_t lane) {
    // The loose bounds count the ULPs of a float, even for a half.
    const double relative = scalar_ == real_ ? bound.ulps * epsilon_
                                             : std::max(std::min(bound.ulps, 4) * epsilon_,
                                                        bound.ulps * double{FLT_EPSILON});
    uint32_t error = times(size_of(result), relative);
    if (bits_ == 32) error = with(spv::OpFAdd, error, shaker_.number(bits_, bound.absolute));
    const auto size = [&](uint32_t id) {
      return mentions("dot cross", operation.name) ? length_of(id) : size_of(operand(id, lane));
    };
    if (bound.of_first > 0)
      error = with(spv::OpFAdd, error, times(size(operation.first), bound.of_first * epsilon_));
    if (bound.of_product > 0)
      error = with(spv::OpFAdd, error,
                   times(with(spv::OpFMul, size(operation.first), size(operation.second)),
                         bound.of_product * epsilon_));
    return error;
  }

  // False if it is exact, or gives no floats.
  bool add_noisy(const Instruction& one) {
    const Instruction& type = module_.definition(one.type);
    const Instruction& scalar = type.op == spv::OpTypeVector ? module_.definition(type[0]) : type;
    const Operation operation = scalar.op == spv::OpTypeFloat ? operation_of(one) : Operation();
    MathRules rules = rules_;
    rules.relaxed |= one.op == spv::OpExtInst && relaxed_.contains(one.result);
    const std::optional<PlainBound> bound = operation.name == "divide" && !rules.relaxed
                                                ? PlainBound{2}
                                                : plain_bound(operation.name, rules);
    if (!bound && operation.name.size() != 1) return false;
    scalar_ = scalar.result;
    bits_ = std::max(scalar[0], 32U);
    real_ = shaker_.float_type(bits_);
    epsilon_ = scalar[0] == 16 ? 0x1p-10 : bits_ == 32 ? FLT_EPSILON : DBL_EPSILON;

    Instruction plain = one;
    plain.result = out_.new_id();
    spirv::append(out_.code, plain);
    uint32_t whole = plain.result;
    for (uint32_t lane = 0; lane < lanes_in(type); ++lane) {
      const uint32_t result = lane_of(plain.result, type, lane);
      const uint32_t step = times(size_of(result), 0.75 * epsilon_);
      const uint32_t error = bound ? error_of_built_in(operation, *bound, result, lane)
                                   : error_of_arithmetic(operation, result, lane, step);
      uint32_t noisy = shaker_.shake(bits_, result, error, step, bound.has_value());
      if (scalar_ != real_) noisy = out_.emit(spv::OpFConvert, scalar_, {noisy});
      whole = one.type == scalar_
                  ? noisy
                  : out_.emit(spv::OpCompositeInsert, one.type, {noisy, whole, lane});
    }
    spirv::append(out_.code, spv::OpCopyObject, {one.type, one.result, whole});
    replaced_.insert(one.result);
    return true;
  }

  const spirv::Module& module_;
  const MathRules rules_;
  spirv::Builder out_;
  Shaker shaker_;
  std::set<uint32_t> relaxed_;
  std::set<uint32_t> replaced_;
  // Of the operation at hand: its lanes' type, and the type that its error is worked out in.
  uint32_t scalar_ = 0;
  uint32_t real_ = 0;
  uint32_t bits_ = 0;
  double epsilon_ = 0;
};

}  // namespace

std::optional<std::string> add_spirv_noise(std::string_view modules, const std::string& kernel,
                                           const MathRules& rules) {
  std::string noisy;
  for (const spirv::Part& part : spirv::parts_for(modules, kernel)) {
    const spirv::Module& module = part.module;
    const auto model =
        std::ranges::find(module.instructions(), spv::OpMemoryModel, &Instruction::op);
    if (model == module.instructions().end() || (*model)[0] != spv::AddressingModelPhysical64)
      return std::nullopt;
    noisy += SpirvNoise(module, rules).run(part.needed);
  }
  return noisy;
}

}  // namespace clshadow
