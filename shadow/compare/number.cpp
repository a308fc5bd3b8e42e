#include "shadow/compare/number.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>

#include "shadow/model/blob.h"
#include "shadow/model/text.h"

namespace clshadow {

Number Number::of_integer(uint64_t bits, bool is_signed) {
  const double high = 0x1p32 * static_cast<double>(is_signed ? static_cast<int64_t>(bits) >> 32
                                                             : static_cast<int64_t>(bits >> 32));
  const auto low = static_cast<double>(bits & UINT32_MAX);
  Number number(high + low);
  number.rest_ = low - (number.nearest_ - high);
  return number;
}

std::string Number::digits() const {
  // The nearest double may be 2 to the 64, which wraps to the right answer.
  const double size = std::abs(nearest_);
  const auto rest = static_cast<uint64_t>(static_cast<int64_t>(nearest_ < 0 ? -rest_ : rest_));
  return cat(nearest_ < 0 ? "-" : "", (size < 0x1p64 ? static_cast<uint64_t>(size) : 0) + rest);
}

Number number_at(const char* bytes, const Slot& slot) {
  if (slot.bits != 0) {
    const uint32_t packed =
        slot.scalar == Scalar::u16 ? load<uint16_t>(bytes) : load<uint32_t>(bytes);
    return Number((packed >> slot.first_bit) & ((1U << slot.bits) - 1));
  }
  switch (slot.scalar) {
    case Scalar::i8: return Number(load<int8_t>(bytes));
    case Scalar::u8: return Number(load<uint8_t>(bytes));
    case Scalar::i16: return Number(load<int16_t>(bytes));
    case Scalar::u16: return Number(load<uint16_t>(bytes));
    case Scalar::i32: return Number(load<int32_t>(bytes));
    case Scalar::u32: return Number(load<uint32_t>(bytes));
    case Scalar::i64: return Number::of_integer(load<uint64_t>(bytes), true);
    case Scalar::u64: return Number::of_integer(load<uint64_t>(bytes), false);
    case Scalar::f16: return Number(cl_half_to_float(load<cl_half>(bytes)));
    case Scalar::f32: return Number(load<float>(bytes));
    case Scalar::f64: return Number(load<double>(bytes));
  }
  return {};
}

double smallest_normal(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-14;
  return scalar == Scalar::f32 ? 0x1p-126 : 0x1p-1022;
}

double unit_in_last_place(double magnitude, Scalar scalar) {
  if (!is_floating(scalar)) return 1;
  const int fraction_bits = scalar == Scalar::f16 ? 10 : scalar == Scalar::f32 ? 23 : 52;
  const auto normal = std::max(std::abs(magnitude), smallest_normal(scalar));
  return std::ldexp(1.0, std::ilogb(normal) - fraction_bits);
}

std::string number_text(Number number, Scalar scalar) {
  if (std::isnan(number)) return "nan";
  if (scalar == Scalar::f64) return cat(static_cast<double>(number));
  if (is_floating(scalar)) return cat(static_cast<float>(number));
  return number.digits();
}

}  // namespace clshadow
