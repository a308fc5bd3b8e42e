#include "shadow/engine/run/image.h"

#include <CL/cl.h>
#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>

#include "shadow/compare/number.h"
#include "shadow/compare/pixel_type.h"

namespace clshadow::engine {
namespace {

constexpr uint64_t kNormalized = 1;
constexpr uint64_t kLinear = 0x20;
enum class Addressing : uint8_t { none, clamp_to_edge, clamp, repeat, mirrored_repeat };

Addressing addressing_of(uint64_t sampler) { return static_cast<Addressing>(sampler >> 1 & 7); }

size_t lane_of(const Slot& channel) { return std::string_view("rgba").find(channel.path[1]); }

bool is_signed(const Slot& channel) { return scalar_name(channel.scalar)[0] != 'u'; }

double largest_in(const Slot& channel) {
  const size_t bits = channel.bits != 0 ? channel.bits : 8 * scalar_size(channel.scalar);
  return static_cast<double>((uint64_t{1} << (bits - (is_signed(channel) ? 1 : 0))) - 1);
}

int64_t floor_of(float value) {
  return std::isnan(value) ? 0
                           : static_cast<int64_t>(std::clamp(std::floor(value), -0x1p40F, 0x1p40F));
}

// The one or two texels along one dimension, and the weight of the second.
struct Neighbours {
  std::array<int64_t, 2> texels;
  double weight = 0;
  bool is_outside = false;
};

Neighbours neighbours_of(float coordinate, int64_t size, uint64_t sampler) {
  const auto addressing = addressing_of(sampler);
  if (addressing == Addressing::repeat) coordinate -= std::floor(coordinate);
  if (addressing == Addressing::mirrored_repeat)
    coordinate = std::abs(coordinate - 2 * std::rint(coordinate / 2));
  if ((sampler & kNormalized) != 0) coordinate *= static_cast<float>(size);
  const bool is_outside = !(coordinate >= 0 && coordinate < static_cast<float>(size));
  const bool is_linear = (sampler & kLinear) != 0;
  if (is_linear) coordinate -= 0.5F;
  Neighbours near{{floor_of(coordinate), floor_of(coordinate) + 1},
                  is_linear ? coordinate - std::floor(coordinate) : 0,
                  is_outside && addressing == Addressing::none};
  for (int64_t& texel : near.texels) {
    if (addressing == Addressing::repeat)
      texel = (texel % size + size) % size;
    else if (addressing != Addressing::clamp)
      texel = std::clamp<int64_t>(texel, 0, size - 1);
  }
  return near;
}

double from_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double to_srgb(double value) {
  return value < 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

}  // namespace

uint64_t sampler_bits(const Sampler& sampler) {
  return (sampler.normalized ? kNormalized : 0) | (sampler.addressing - CL_ADDRESS_NONE) << 1 |
         (sampler.filter == CL_FILTER_LINEAR ? kLinear : kLinear / 2);
}

bool suits_read(uint64_t sampler, Scalar colour) {
  const bool repeats = addressing_of(sampler) >= Addressing::repeat;
  if ((sampler & hook::kFloatCoordinates) == 0)
    return !repeats && (sampler & (kLinear | kNormalized)) == 0;
  return (!repeats || (sampler & kNormalized) != 0) &&
         (colour == Scalar::f32 || (sampler & kLinear) == 0);
}

Image::Image(const ImageShape& shape)
    : shape_(shape),
      channels_(pixel_type(shape).slots),
      is_array_(shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
                shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY),
      is_srgb_(shape.channel_order >= CL_sRGB && shape.channel_order <= CL_sBGRA) {
  if (channels_.empty() || channels_[0].path.size() != 2 || shape.pixel_bytes > 16)
    throw NotCovered("the engine does not know the format of an image");
  if (shape.type == CL_MEM_OBJECT_IMAGE3D) dimensions_ = 3;
  if (shape.type >= CL_MEM_OBJECT_IMAGE1D && shape.type <= CL_MEM_OBJECT_IMAGE1D_BUFFER)
    dimensions_ = 1;
}

uint64_t Image::fact(hook::ImageFact which) const {
  switch (which) {
    case hook::ImageFact::array_size: return shape_.extent.at(dimensions_ % 3);
    case hook::ImageFact::channel_type: return shape_.channel_type;
    case hook::ImageFact::channel_order: return shape_.channel_order;
    default: return shape_.extent.at(static_cast<size_t>(which));
  }
}

bool Image::takes(Scalar colour, bool knows_sign) const {
  const Slot& channel = channels_[0];
  if (channel.rounded || is_floating(channel.scalar)) return colour == Scalar::f32;
  return colour != Scalar::f32 && (!knows_sign || is_signed(channel) == (colour == Scalar::i32));
}

std::optional<uint64_t> Image::position_of(const Texel& texel) const {
  uint64_t index = 0;
  for (size_t d = 3; d-- > 0;) {
    if (static_cast<uint64_t>(texel[d]) >= shape_.extent[d]) return std::nullopt;
    index = index * shape_.extent[d] + static_cast<uint64_t>(texel[d]);
  }
  return index * shape_.pixel_bytes;
}

std::optional<uint64_t> Image::position_to_write(const char* coordinates) const {
  Texel texel{};
  for (size_t d = 0; d < dimensions_ + (is_array_ ? 1 : 0); ++d)
    texel.at(d) = load<int32_t>(coordinates + 4 * d);
  return position_of(texel);
}

Image::Footprint Image::footprint(uint64_t sampler, const char* coordinates) const {
  const bool has_floats = (sampler & hook::kFloatCoordinates) != 0;
  const auto coordinate = [&](size_t d) {
    return has_floats ? load<float>(coordinates + 4 * d)
                      : static_cast<float>(load<int32_t>(coordinates + 4 * d));
  };
  Footprint result;
  // OpenCL gives integer coordinates no meaning with a linear filter or normalised coordinates.
  if (!has_floats) {
    if (const auto position = position_to_write(coordinates)) return {{Tap{position, 1}}, 1};
    sampler &= ~(kLinear | kNormalized);
  }
  std::array<Neighbours, 3> near{};
  for (size_t d = 0; d < dimensions_; ++d) {
    near.at(d) = neighbours_of(coordinate(d), static_cast<int64_t>(shape_.extent[d]), sampler);
    result.is_open = result.is_open || near.at(d).is_outside;
  }
  if (is_array_)
    near.at(dimensions_).texels[0] =
        std::clamp<int64_t>(floor_of(std::rint(coordinate(dimensions_))), 0,
                            static_cast<int64_t>(shape_.extent.at(dimensions_)) - 1);
  for (size_t corner = 0; corner < ((sampler & kLinear) != 0 ? 1U << dimensions_ : 1); ++corner) {
    Texel texel{};
    double weight = 1;
    for (size_t d = 0; d < 3; ++d) {
      const size_t side = corner >> d & 1;
      texel.at(d) = near.at(d).texels.at(side);
      weight *= side != 0 ? near.at(d).weight : 1 - near.at(d).weight;
    }
    if (weight != 0) result.taps.at(result.count++) = {position_of(texel), weight};
  }
  return result;
}

Image::Colour Image::border() const {
  const uint32_t order = shape_.channel_order;
  const bool is_opaque = order == CL_R || order == CL_RG || order == CL_RGB ||
                         order == CL_LUMINANCE || order == CL_sRGB;
  return {0, 0, 0, is_opaque ? 1.0 : 0.0};
}

Image::Colour Image::decode(const char* pixel) const {
  Colour colour{0, 0, 0, 1};
  for (const Slot& channel : channels_) {
    auto value = static_cast<double>(number_at(pixel + channel.offset, channel));
    if (channel.rounded) value = std::max(value / largest_in(channel), -1.0);
    colour.at(lane_of(channel)) = is_srgb_ && lane_of(channel) < 3 ? from_srgb(value) : value;
  }
  if (shape_.channel_order == CL_INTENSITY) colour.fill(colour[0]);
  if (shape_.channel_order == CL_LUMINANCE) colour[1] = colour[2] = colour[0];
  return colour;
}

void Image::encode(const Colour& colour, char* pixel) const {
  uint64_t packed = 0;
  for (const Slot& channel : channels_) {
    double value = colour.at(lane_of(channel));
    uint64_t bits = 0;
    if (channel.scalar == Scalar::f32) {
      bits = std::bit_cast<uint32_t>(static_cast<float>(value));
    } else if (channel.scalar == Scalar::f16) {
      bits = cl_half_from_float(static_cast<float>(value), CL_HALF_RTE);
    } else {
      const double most = largest_in(channel);
      if (is_srgb_ && lane_of(channel) < 3) value = to_srgb(value);
      if (channel.rounded)
        value = std::isnan(value) ? 0 : std::rint(static_cast<float>(value * most));
      bits = static_cast<uint64_t>(
          static_cast<int64_t>(std::clamp(value, is_signed(channel) ? -most - 1 : 0, most)));
    }
    if (channel.bits != 0) bits = packed |= bits << channel.first_bit;
    std::memcpy(pixel + channel.offset, &bits, scalar_size(channel.scalar));
  }
}

}  // namespace clshadow::engine
