#include "shadow/compare/number.h"
#include "shadow/engine/run/memory.h"

namespace clshadow::engine {
namespace {

uint32_t image_at(Group& group, uint64_t address) {
  const uint64_t object = object_at(address);
  if (object < group.launch.images.size() && group.launch.images[object])
    return static_cast<uint32_t>(object);
  group.gap = "an image argument is not an image";
  group.abandon();
}

// SPIR-V has one function for signed and unsigned colours.
bool suits_format(const Group& group, uint64_t site, const Image& format) {
  return format.takes(group.site(site).scalar, group.launch.job.launch.program->spirv.empty());
}

// Notes a value that OpenCL leaves open, and gives the bits to change in it.
uint32_t leave_open(Group& group, Sighting::Kind kind, uint64_t site, uint32_t object) {
  group.note(kind, site, object);
  return static_cast<uint32_t>(group.open_bits(site));
}

}  // namespace

void hook::read_image(GroupState* state, uint64_t site, uint64_t image, uint64_t sampler,
                      const char* coordinates, char* colour) {
  Group& group = group_of(state);
  const uint32_t object = image_at(group, image);
  const Image& format = *group.launch.images[object];
  const Image::Footprint footprint = format.footprint(sampler, coordinates);
  // Adding to -0 keeps the sign of a texel that is 0.
  Image::Colour sum{-0.0, -0.0, -0.0, -0.0};
  for (const Image::Tap& tap : std::span(footprint.taps).first(footprint.count)) {
    if (tap.position)
      check_read(group, site, {object, *tap.position, format.pixel_bytes()}, current_actor(group));
    if (tap.position && tap.weight != 0 && group.launch.trace)
      group.launch.trace->note(object, site, *tap.position, format.pixel_bytes());
    const Image::Colour texel =
        tap.position ? format.decode(group.objects[object].data + *tap.position) : format.border();
    for (size_t i = 0; i < 4; ++i) sum[i] += tap.weight * texel[i];
  }
  uint32_t open = 0;
  if (!suits_format(group, site, format))
    open = leave_open(group, Sighting::Kind::image_format, site, object);
  else if (!suits_read(sampler, group.site(site).scalar))
    open = leave_open(group, Sighting::Kind::image_sampler, site, object);
  else if (footprint.is_open)
    open = leave_open(group, Sighting::Kind::image_coordinate, site, object);
  std::array<uint32_t, 4> lanes{};
  for (size_t i = 0; i < 4; ++i)
    lanes[i] = open ^ (group.site(site).scalar == Scalar::f32
                           ? std::bit_cast<uint32_t>(static_cast<float>(sum[i]))
                           : static_cast<uint32_t>(static_cast<int64_t>(sum[i])));
  std::memcpy(colour, lanes.data(), sizeof lanes);
}

void hook::write_image(GroupState* state, uint64_t site, uint64_t image, const char* coordinates,
                       const char* colour) {
  Group& group = group_of(state);
  const uint32_t object = image_at(group, image);
  const Image& format = *group.launch.images[object];
  const std::optional<uint64_t> position = format.position_to_write(coordinates);
  if (!position) {
    group.note(Sighting::Kind::outside_image, site, object);
    return;
  }
  const Slot lane{.scalar = group.site(site).scalar};
  Image::Colour value{};
  for (size_t i = 0; i < 4; ++i) value[i] = static_cast<double>(number_at(colour + 4 * i, lane));
  std::array<char, 16> pixel{};
  format.encode(value, pixel.data());
  if (!suits_format(group, site, format)) {
    const uint32_t open = leave_open(group, Sighting::Kind::image_format, site, object);
    for (char& byte : pixel) byte = static_cast<char>(static_cast<uint8_t>(byte) ^ open);
  }
  if (group.launch.trace) group.launch.trace->note(object, site, *position, format.pixel_bytes());
  check_and_write(group, site, {object, *position, format.pixel_bytes()}, current_actor(group),
                  pixel.data());
}

uint64_t hook::image_fact(GroupState* state, uint64_t image, uint64_t fact) {
  Group& group = group_of(state);
  return group.launch.images[image_at(group, image)]->fact(static_cast<ImageFact>(fact));
}

}  // namespace clshadow::engine
