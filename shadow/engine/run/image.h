#pragma once

#include <array>
#include <optional>

#include "shadow/engine/kernel.h"
#include "shadow/engine/run/hooks.h"

namespace clshadow::engine {

// An image's format and shape, and the sampling rules of the specification.
class Image {
 public:
  // Integer channels are exact in a double.
  using Colour = std::array<double, 4>;
  using Texel = std::array<int64_t, 3>;

  // One of the texels that a read mixes. Its position is nothing if it is outside the image.
  struct Tap {
    std::optional<uint64_t> position;
    double weight = 0;
  };
  struct Footprint {
    std::array<Tap, 8> taps;
    size_t count = 0;
    // The sampler has no addressing mode, and the coordinates are outside the image.
    bool is_open = false;
  };

  // Throws NotCovered for a format that it does not know.
  explicit Image(const ImageShape& shape);

  [[nodiscard]] uint64_t fact(hook::ImageFact which) const;
  [[nodiscard]] uint32_t pixel_bytes() const { return shape_.pixel_bytes; }
  // Whether the functions for colours of this type are defined for the image.
  [[nodiscard]] bool takes(Scalar colour, bool knows_sign) const;
  // Where a write goes; nothing if it is outside the image.
  [[nodiscard]] std::optional<uint64_t> position_to_write(const char* coordinates) const;
  // `sampler` has the bits of an OpenCL C sampler, and hook::kFloatCoordinates.
  [[nodiscard]] Footprint footprint(uint64_t sampler, const char* coordinates) const;
  [[nodiscard]] Colour decode(const char* pixel) const;
  [[nodiscard]] Colour border() const;
  void encode(const Colour& colour, char* pixel) const;

 private:
  [[nodiscard]] std::optional<uint64_t> position_of(const Texel& texel) const;

  ImageShape shape_;
  std::vector<Slot> channels_;
  // The dimensions that are filtered. An array's layer comes after them.
  size_t dimensions_ = 2;
  bool is_array_ = false;
  bool is_srgb_ = false;
};

// Whether OpenCL defines a read with this sampler, which is as for `footprint`.
bool suits_read(uint64_t sampler, Scalar colour);

// A sampler argument as OpenCL C spells it.
uint64_t sampler_bits(const Sampler& sampler);

}  // namespace clshadow::engine
