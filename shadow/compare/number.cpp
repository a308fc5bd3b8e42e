#include "shadow/compare/number.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>

#include "shadow/model/blob.h"
#include "shadow/model/text.h"

namespace clshadow {

Number number_at(const char* bytes, const Slot& slot) {
  if (slot.bits != 0) {
    const uint32_t packed =
        slot.scalar == Scalar::u16 ? load<uint16_t>(bytes) : load<uint32_t>(bytes);
    return (packed >> slot.first_bit) & ((1U << slot.bits) - 1);
  }
  switch (slot.scalar) {
    case Scalar::i8: return load<int8_t>(bytes);
    case Scalar::u8: return load<uint8_t>(bytes);
    case Scalar::i16: return load<int16_t>(bytes);
    case Scalar::u16: return load<uint16_t>(bytes);
    case Scalar::i32: return load<int32_t>(bytes);
    case Scalar::u32: return load<uint32_t>(bytes);
    case Scalar::i64: return load<int64_t>(bytes);
    case Scalar::u64: return load<uint64_t>(bytes);
    case Scalar::f16: return cl_half_to_float(load<cl_half>(bytes));
    case Scalar::f32: return load<float>(bytes);
    case Scalar::f64: return load<double>(bytes);
  }
  return 0;
}

Number smallest_normal(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-14L;
  return scalar == Scalar::f32 ? 0x1p-126L : 0x1p-1022L;
}

Number unit_in_last_place(Number magnitude, Scalar scalar) {
  if (!is_floating(scalar)) return 1;
  const int fraction_bits = scalar == Scalar::f16 ? 10 : scalar == Scalar::f32 ? 23 : 52;
  const auto normal = static_cast<double>(std::max(std::abs(magnitude), smallest_normal(scalar)));
  return std::ldexp(1.0, std::ilogb(normal) - fraction_bits);
}

std::string number_text(Number number, Scalar scalar) {
  if (std::isnan(number)) return "nan";
  if (scalar == Scalar::f64) return cat(static_cast<double>(number));
  if (is_floating(scalar)) return cat(static_cast<float>(number));
  return number < 0 ? cat(static_cast<int64_t>(number)) : cat(static_cast<uint64_t>(number));
}

}  // namespace clshadow
