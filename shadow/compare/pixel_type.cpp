#include "shadow/compare/pixel_type.h"

#include <CL/cl.h>

#include <algorithm>
#include <array>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

struct ChannelOrder {
  uint32_t code;
  std::string_view name;
  // In memory order; an underscore is padding.
  std::string_view channels;
};

constexpr auto kOrders = std::to_array<ChannelOrder>({{CL_R, "R", "r"},
                                                      {CL_A, "A", "a"},
                                                      {CL_RG, "RG", "rg"},
                                                      {CL_RA, "RA", "ra"},
                                                      {CL_RGB, "RGB", "rgb"},
                                                      {CL_RGBA, "RGBA", "rgba"},
                                                      {CL_BGRA, "BGRA", "bgra"},
                                                      {CL_ARGB, "ARGB", "argb"},
                                                      {CL_ABGR, "ABGR", "abgr"},
                                                      {CL_INTENSITY, "INTENSITY", "r"},
                                                      {CL_LUMINANCE, "LUMINANCE", "r"},
                                                      {CL_DEPTH, "DEPTH", "r"},
                                                      {CL_Rx, "Rx", "r_"},
                                                      {CL_RGx, "RGx", "rg_"},
                                                      {CL_RGBx, "RGBx", "rgb_"},
                                                      {CL_sRGB, "sRGB", "rgb"},
                                                      {CL_sRGBx, "sRGBx", "rgb_"},
                                                      {CL_sRGBA, "sRGBA", "rgba"},
                                                      {CL_sBGRA, "sBGRA", "bgra"}});

struct ChannelType {
  uint32_t code;
  std::string_view name;
  Scalar scalar;
  // For a packed pixel: the bits of red, green and blue, which lie from high to low.
  std::array<uint8_t, 3> bits{};
};

constexpr auto kChannelTypes = std::to_array<ChannelType>(
    {{CL_SNORM_INT8, "SNORM_INT8", Scalar::i8},
     {CL_SNORM_INT16, "SNORM_INT16", Scalar::i16},
     {CL_UNORM_INT8, "UNORM_INT8", Scalar::u8},
     {CL_UNORM_INT16, "UNORM_INT16", Scalar::u16},
     {CL_UNORM_SHORT_565, "UNORM_SHORT_565", Scalar::u16, {5, 6, 5}},
     {CL_UNORM_SHORT_555, "UNORM_SHORT_555", Scalar::u16, {5, 5, 5}},
     {CL_UNORM_INT_101010, "UNORM_INT_101010", Scalar::u32, {10, 10, 10}},
     {CL_SIGNED_INT8, "SIGNED_INT8", Scalar::i8},
     {CL_SIGNED_INT16, "SIGNED_INT16", Scalar::i16},
     {CL_SIGNED_INT32, "SIGNED_INT32", Scalar::i32},
     {CL_UNSIGNED_INT8, "UNSIGNED_INT8", Scalar::u8},
     {CL_UNSIGNED_INT16, "UNSIGNED_INT16", Scalar::u16},
     {CL_UNSIGNED_INT32, "UNSIGNED_INT32", Scalar::u32},
     {CL_HALF_FLOAT, "HALF_FLOAT", Scalar::f16},
     {CL_FLOAT, "FLOAT", Scalar::f32}});

}  // namespace

ElementType pixel_type(const ImageShape& image) {
  ElementType pixel{.name = "pixel", .size = image.pixel_bytes};
  const auto* order = std::ranges::find(kOrders, image.channel_order, &ChannelOrder::code);
  const auto* type = std::ranges::find(kChannelTypes, image.channel_type, &ChannelType::code);
  if (order != kOrders.end() && type != kChannelTypes.end()) {
    pixel.name = cat(order->name, ' ', type->name);
    const bool packed = type->bits[0] != 0;
    auto next_bit = static_cast<uint8_t>(type->bits[0] + type->bits[1] + type->bits[2]);
    for (size_t i = 0; i < order->channels.size(); ++i) {
      const size_t offset = packed ? 0 : i * scalar_size(type->scalar);
      if (order->channels[i] == '_' || (packed && i > 2) ||
          offset + scalar_size(type->scalar) > pixel.size)
        continue;
      const uint8_t bits = packed ? type->bits.at(i) : 0;
      next_bit -= bits;
      pixel.slots.push_back({cat('.', order->channels[i]), static_cast<uint32_t>(offset),
                             type->scalar, contains(type->name, "NORM"), next_bit, bits});
    }
  }
  if (pixel.slots.empty())
    for (uint32_t i = 0; i < std::min(image.pixel_bytes, 64U); ++i)
      pixel.slots.push_back({cat(".byte", i), i, Scalar::u8});
  return pixel;
}

}  // namespace clshadow
