#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shadow/model/skip.h"
#include "shadow/source/analyse/pointer_uses.h"

namespace clshadow {

struct Parameter {
  std::string name;
  TypeFacts::Shape shape = TypeFacts::Shape::other;
  Space space = Space::private_memory;
  bool is_const = false;
  // What the kernel treats a pointer's memory as, which a cast can change.
  ElementType element;
  Place place;
  bool has_atomics = false;
  // It gets floats that every device must compute to the same bits.
  bool is_exact = false;
  PointerUse use;
};

struct DeclaredLocal {
  std::string name;
  uint64_t bytes = 0;
  ElementType element;
  Place place;
  // The function that declares it, if that is not the launched kernel.
  std::string called_kernel;
};

struct ProgramVariable {
  std::string name;
  uint64_t bytes = 0;
};

// What the source or the SPIR-V says of a kernel and all that it calls.
struct KernelFacts {
  std::vector<Parameter> parameters;
  std::vector<DeclaredLocal> locals;
  // What a PointerSlot's target counts in.
  std::vector<ElementType> types;
  // In SPIR-V, where stored pointers have no types: the one type that the kernel stores through
  // them.
  std::optional<uint32_t> stored_type;
  // Those at program scope that it uses and that can change.
  std::vector<ProgramVariable> variables;
  std::optional<Skip> obstacle;
  // The memory behind some parameter has pointers in it.
  bool is_given_stored_pointers = false;
  // That, or it gets a pointer in some other way than from an argument.
  bool may_follow_pointers = false;

  bool computes_with_floats = false;
  bool computes_with_half = false;
  // The result could differ where size_t and pointers have another width.
  bool may_show_address_bits = false;
  // What the samplers in the source do. Those that are arguments are not counted.
  bool filters_linearly = false;
  bool normalizes_coordinates = false;
  bool makes_numbers_of_pointers = false;
  bool compares_pointers = false;
  bool prints = false;
  bool prints_addresses = false;
  // Some call's format does not end its line.
  bool prints_parts_of_lines = false;
  bool has_barriers = false;
  bool has_atomics = false;
  // An atomic's result is used, or it exchanges: the output can then depend on their order.
  bool atomics_show_order = false;
  // A loop runs until an atomic's result ends it, as where work-items pull jobs from a queue.
  bool atomics_end_loops = false;
  // One work-item may take several slots or links. A GPU then mixes those of different work-items,
  // which no run on a CPU shows.
  bool atomics_interleave = false;
  // At most one call in global memory and one in local memory shows the order.
  bool has_one_counter = true;
  // Where the kernel first uses local ids, group ids or their sizes, up to a few places.
  std::vector<Place> group_uses;
  std::vector<Place> sub_group_uses;

  [[nodiscard]] bool depends_on_local_size() const {
    return !group_uses.empty() || has_barriers || !locals.empty();
  }
};

KernelFacts read_facts(const Syntax& syntax);

}  // namespace clshadow
