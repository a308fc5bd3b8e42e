#include <llvm/ADT/StringSwitch.h>

#include "shadow/engine/builtins/call.h"
#include "shadow/engine/run/hooks.h"

namespace clshadow::engine {
namespace {

using hook::ImageFact;

// Four 32-bit lanes in memory. A lane that the value lacks is 0.
llvm::Value* as_four_lanes(Call& call, llvm::Value* value) {
  llvm::Type* lane = value->getType()->isFPOrFPVectorTy() ? call.getFloatTy() : call.getInt32Ty();
  llvm::Type* type = llvm::FixedVectorType::get(lane, 4);
  llvm::Value* room = Build::scratch(call, type);
  unchecked(call.CreateStore(
      call.by_lanes(type,
                    [&](unsigned i) -> llvm::Value* {
                      if (i >= lanes_of(value->getType()))
                        return llvm::Constant::getNullValue(lane);
                      return lane->isFloatTy() ? call.CreateFPExt(call.lane(value, i), lane)
                                               : call.lane(value, i);
                    }),
      room));
  return room;
}

uint32_t add_image_site(Call& call, Step::Action action) {
  const Scalar scalar = call.name.endswith("ui")  ? Scalar::u32
                        : call.name.endswith("i") ? Scalar::i32
                                                  : Scalar::f32;
  return call.build.add_site(call.instruction, {.alignment = kWidestAlignment,
                                                .action = action,
                                                .kind = Sighting::Kind::image_coordinate,
                                                .scalar = scalar,
                                                .function = call.name.str()});
}

llvm::Value* read_image(Call& call) {
  const bool has_sampler = call.parameter_type(1).find("sampler") != std::string::npos;
  if (call.size() != (has_sampler ? 3 : 2)) return nullptr;
  llvm::Value* coordinates = call[call.size() - 1];
  llvm::Value* sampler = call.CreateOr(
      has_sampler ? call.CreatePtrToInt(call[1], call.getInt64Ty()) : call.getInt64(0),
      coordinates->getType()->isFPOrFPVectorTy() ? hook::kFloatCoordinates : 0);
  llvm::Type* type = call.type()->isFPOrFPVectorTy()
                         ? call.type()->getWithNewType(call.getFloatTy())
                         : call.type();
  llvm::Value* colour = Build::scratch(call, llvm::FixedVectorType::get(call.getInt32Ty(), 4));
  const uint32_t site = add_image_site(call, Step::Action::read);
  call.build.hooked.push_back({call.build.call_hook(call, hook::read_image,
                                                    {call.getInt64(site), call[0], sampler,
                                                     as_four_lanes(call, coordinates), colour}),
                               call[0], site});
  llvm::Value* value = unchecked(call.CreateLoad(type, colour));
  return type == call.type() ? value : call.CreateFPTrunc(value, call.type());
}

llvm::Value* write_image(Call& call) {
  if (call.size() != 3) return nullptr;
  const uint32_t site = add_image_site(call, Step::Action::write);
  call.build.hooked.push_back(
      {call.build.call_hook(call, hook::write_image,
                            {call.getInt64(site), call[0], as_four_lanes(call, call[1]),
                             as_four_lanes(call, call[2])}),
       call[0], site});
  return call.done();
}

llvm::Value* image_fact(Call& call, ImageFact fact) {
  return call.CreateTrunc(
      call.build.call_hook(call, hook::image_fact,
                           {call[0], call.getInt64(static_cast<uint64_t>(fact))}),
      call.type()->getScalarType());
}

}  // namespace

llvm::Value* lower_image(Call& call) {
  llvm::StringRef name = call.name;
  if (name == "__translate_sampler_initializer") return call.CreateIntToPtr(call[0], call.type());
  if (name.startswith("read_image")) return read_image(call);
  if (name.startswith("write_image")) return write_image(call);
  if (name == "get_image_dim")
    return call.by_lanes(call.type(), [&](unsigned i) -> llvm::Value* {
      return i < 3 ? image_fact(call, static_cast<ImageFact>(i)) : call.getInt32(0);
    });
  const auto fact = llvm::StringSwitch<std::optional<ImageFact>>(name)
                        .Case("get_image_width", ImageFact::width)
                        .Case("get_image_height", ImageFact::height)
                        .Case("get_image_depth", ImageFact::depth)
                        .Case("get_image_array_size", ImageFact::array_size)
                        .Case("get_image_channel_data_type", ImageFact::channel_type)
                        .Case("get_image_channel_order", ImageFact::channel_order)
                        .Default(std::nullopt);
  return fact ? image_fact(call, *fact) : nullptr;
}

}  // namespace clshadow::engine
