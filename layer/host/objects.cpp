#include "layer/host/objects.h"

#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

constexpr std::array kKindNames{"context", "queue",  "memory object", "sampler",
                                "program", "kernel", "event"};

const char* kind_name(Object::Kind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

}  // namespace

std::string Object::name() const {
  if (memory) return memory->name();
  return kind == Kind::kernel ? cat("kernel `", kernel_name, '`')
                              : cat(kind_name(kind), ' ', number);
}

SharedObject Objects::add(Object::Kind kind, const void* handle, SharedCall created) {
  queues_ += kind == Object::Kind::queue ? 1 : 0;
  context_holders_ += kind == Object::Kind::context ? 0 : 1;
  return objects_[handle] = std::make_shared<Object>(
             Object{kind, numbers_.at(static_cast<size_t>(kind))++, 1, std::move(created)});
}

SharedObject Objects::find(Object::Kind kind, const void* handle) const {
  const auto found = objects_.find(handle);
  return found != objects_.end() && found->second->kind == kind ? found->second : nullptr;
}

void Objects::retain(Object& object) {
  object.released = nullptr;
  if (object.references++ > 0) return;
  queues_ += object.kind == Object::Kind::queue ? 1 : 0;
  context_holders_ += object.kind == Object::Kind::context ? 0 : 1;
  if (object.bytes) ++object.bytes->users;
}

void Objects::release(const void* handle, Object& object, const SharedCall& call) {
  constexpr size_t kMostReleased = 4096;
  if (object.references == 0 || --object.references > 0) return;
  object.released = call;
  object.program = nullptr;
  object.arguments.clear();
  queues_ -= object.kind == Object::Kind::queue ? 1 : 0;
  context_holders_ -= object.kind == Object::Kind::context ? 0 : 1;
  if (object.bytes) object.bytes->released = call;
  if (object.bytes) leave(*object.bytes);

  released_.emplace_back(handle, objects_[handle]);
  if (released_.size() <= kMostReleased) return;
  const auto oldest = objects_.find(released_.front().first);
  if (oldest != objects_.end() && oldest->second == released_.front().second.lock() &&
      oldest->second->references == 0)
    objects_.erase(oldest);
  released_.pop_front();
}

void Objects::leave(Bytes& bytes) {
  if (--bytes.users > 0) return;
  if (bytes.host_pointer) bytes.host_pointer->is_released = true;
  journal_.tell(StorageLost{bytes.storage, bytes.released});
}

void Objects::revive(const void* handle) {
  if (const auto found = objects_.find(handle); found != objects_.end())
    found->second->released = nullptr;
}

// Programs commonly let go of a context or a program that their other objects keep alive.
bool Objects::is_gone(const SharedObject& object) const {
  if (!object || !object->released) return false;
  if (object->kind == Object::Kind::context) return context_holders_ == 0;
  return object->kind != Object::Kind::program ||
         std::ranges::none_of(objects_,
                              [&](const auto& other) { return other.second->program == object; });
}

std::vector<HostFault> Objects::leaks() const {
  std::map<const Call*, HostFault> by_site;
  for (const auto& [handle, object] : objects_) {
    if (object->references == 0) continue;
    HostFault& fault =
        by_site.try_emplace(object->created.get(), HostFault{.times = 0}).first->second;
    if (fault.times++ > 0) continue;
    fault.cause = Cause::leaked_object;
    fault.headline = cat("a ", kind_name(object->kind), " from ", object->created->function,
                         " had not been released when the process began to exit");
    if (object->kind == Object::Kind::event) fault.headline.insert(1, "n");
    fault.fix = "Release it once for its creation, and once for each retain.";
    fault.calls = {*object->created};
  }
  std::vector<HostFault> faults;
  for (auto& [site, fault] : by_site) faults.push_back(std::move(fault));
  return faults;
}

HostFault use_after_release(const Object& object, const std::string& how, const Call& call) {
  return {Cause::use_after_release,
          cat(how, ' ', object.name(),
              object.memory && object.memory->address != 0
                  ? ", which the application has freed"
                  : ", whose last reference the application has released"),
          cat("Release it after its last use.",
              object.kind == Object::Kind::memory || object.kind == Object::Kind::sampler
                  ? " Setting it as a kernel's argument keeps no reference."
                  : ""),
          {*object.created, *object.released, call}};
}

}  // namespace clshadow::host
