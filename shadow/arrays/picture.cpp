#include "shadow/arrays/picture.h"

#include <llvm/Support/Base64.h>
#include <png.h>

#include <algorithm>
#include <cmath>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Colour = std::array<uint8_t, 4>;

constexpr Colour kOpaqueBlack{0, 0, 0, 255};
constexpr Colour kNotFinite{255, 0, 255, 255};
constexpr Colour kWrong{255, 40, 40, 255};

// Every `step`th pixel of an image.
struct Canvas {
  uint64_t step;
  uint64_t width;
  uint64_t height;
  std::vector<Colour> pixels;

  [[nodiscard]] std::string png() const {
    png_image header{.version = PNG_IMAGE_VERSION,
                     .width = static_cast<uint32_t>(width),
                     .height = static_cast<uint32_t>(height),
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    std::string file(size, '\0');
    if (!png_image_write_to_memory(&header, file.data(), &size, 0, pixels.data(), 0, nullptr))
      throw std::runtime_error(cat("cannot make a PNG file: ", static_cast<char*>(header.message)));
    return file.substr(0, size);
  }
};

struct Brightness {
  double black = 0;
  double white = 1;
};

double largest_of(const Slot& slot) {
  const bool is_signed = scalar_name(slot.scalar)[0] != 'u';
  const size_t bits = slot.bits > 0 ? slot.bits : 8 * scalar_size(slot.scalar);
  return std::ldexp(1.0, static_cast<int>(bits) - (is_signed ? 1 : 0)) - 1;
}

Brightness brightness_of(const View& view, const Memory& memory) {
  Brightness span;
  const char* bytes = view.bytes(memory).data();
  for (const Slot& slot : view.type.slots) {
    if (scalar_size(slot.scalar) == 1) span.white = std::max(span.white, largest_of(slot));
    for (uint64_t at = slot.offset; !slot.rounded && at < view.size; at += view.type.size)
      if (const double value = number_at(bytes + at, slot); std::isfinite(value))
        span = {std::min(span.black, value), std::max(span.white, value)};
  }
  return span;
}

Colour colour_of(const char* pixel, const ElementType& type, Brightness span, bool shows_alpha) {
  Colour colour = kOpaqueBlack;
  for (const Slot& slot : type.slots) {
    const Number value = number_at(pixel + slot.offset, slot);
    if (!std::isfinite(value)) return kNotFinite;
    const double share =
        slot.rounded ? value / largest_of(slot) : (value - span.black) / (span.white - span.black);
    const auto level = static_cast<uint8_t>(std::lround(255 * std::clamp<double>(share, 0, 1)));
    const size_t channel = std::string_view("rgba").find(slot.path.back());
    if (type.slots.size() == 1 || channel >= colour.size()) return {level, level, level, 255};
    // Kernels often leave alpha at 0, or keep something else there.
    if (channel < 3 || (shows_alpha && slot.rounded)) colour.at(channel) = level;
  }
  return colour;
}

Canvas paint(const View& view, const Memory& memory, Brightness span, uint64_t longest_side) {
  const uint64_t width = view.image.value().extent[0];
  const uint64_t height = view.elements() / width;
  const uint64_t step = (std::max(width, height) - 1) / longest_side + 1;
  Canvas canvas{step, (width - 1) / step + 1, (height - 1) / step + 1};
  const char* bytes = view.bytes(memory).data();
  for (uint64_t y = 0; y < height; y += step)
    for (uint64_t x = 0; x < width; x += step)
      canvas.pixels.push_back(colour_of(bytes + (y * width + x) * view.type.size, view.type, span,
                                        longest_side == PNG_USER_WIDTH_MAX));
  return canvas;
}

}  // namespace

std::string png_of(const View& view, const Memory& memory, const Memory& scale_by) {
  return paint(view, memory, brightness_of(view, scale_by), PNG_USER_WIDTH_MAX).png();
}

Pictures pictures_of(const View& view, const Values& wrong, const Memory& primary,
                     const Memory& shadow) {
  constexpr uint64_t kLongestSide = 256;
  const Brightness span = brightness_of(view, shadow);
  const Canvas right = paint(view, shadow, span, kLongestSide);
  Canvas difference = right;
  for (Colour& pixel : difference.pixels) {
    const auto grey = static_cast<uint8_t>((pixel[0] + pixel[1] + pixel[2]) / 12);
    pixel = {grey, grey, grey, 255};
  }
  const uint64_t width = view.image.value().extent[0];
  for (const Value& value : wrong) {
    const uint64_t index = value.offset / view.type.size;
    difference.pixels.at(index / width / right.step * right.width + index % width / right.step) =
        kWrong;
  }
  return {llvm::encodeBase64(paint(view, primary, span, kLongestSide).png()),
          llvm::encodeBase64(right.png()), llvm::encodeBase64(difference.png())};
}

}  // namespace clshadow
