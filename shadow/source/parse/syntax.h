#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shadow/model/element_type.h"

// A kernel and the functions that it calls, as plain values.  No libclang type gets this far.
namespace clshadow {

enum class Space : uint8_t { private_memory, global, local, constant, generic };

struct TypeFacts {
  enum class Shape : uint8_t {
    other,
    scalar,
    vector,
    pointer,
    array,
    record,
    image,
    sampler,
    pipe,
    queue
  };

  Shape shape = Shape::other;
  // Of a scalar, or of a vector's lanes.
  Scalar scalar = Scalar::i32;
  uint32_t lanes = 1;
  uint64_t size = 0;
  // Where an object of this type lives.
  Space space = Space::private_memory;
  bool is_const = false;
  // For a pointer: the same of what it points to.
  Space target_space = Space::private_memory;
  bool target_is_const = false;
  // Into Syntax::layouts: a pointer's target, an array's innermost element, or the type itself.
  uint32_t layout = 0;

  [[nodiscard]] bool is_number() const { return shape == Shape::scalar || shape == Shape::vector; }
  [[nodiscard]] bool is_floating() const { return is_number() && clshadow::is_floating(scalar); }
  [[nodiscard]] bool is_integer() const { return is_number() && !clshadow::is_floating(scalar); }
  // "float4", for a number.
  [[nodiscard]] std::string spelling() const;
};

// A line of the application's source, or of a header.
struct Place {
  uint32_t line = 0;
  std::string header;

  // "line 12", or "util.h:12".
  [[nodiscard]] std::string text() const;
  bool operator==(const Place&) const = default;
};

struct Node {
  enum class Kind : uint8_t {
    other,
    function,
    parameter,
    variable,
    declaration,
    block,
    branch,
    loop,
    case_label,
    return_statement,
    binary,
    compound_assignment,
    unary,
    call,
    cast,
    implicit_cast,
    parentheses,
    reference,
    subscript,
    member,
    swizzle,
    unevaluated,
    assembly,
  };

  Kind kind = Kind::other;
  // Offsets into Syntax::source. A node that a macro made has the extent of the macro's use.
  uint32_t begin = 0;
  uint32_t end = 0;
  // Where a declaration's name is.
  uint32_t name_offset = 0;
  Place place;
  // The name declared, called or referred to, or the operator. An operator inside a macro is empty.
  std::string name;
  // Of a function, its result.
  TypeFacts type;
  // The same for a variable and all references to it.
  uint32_t identity = 0;
  bool has_initializer = false;
  bool is_static = false;
  bool is_kernel = false;
  std::vector<Node> children;

  // Past any parentheses and implicit casts.
  [[nodiscard]] const Node& unwrapped() const;
  [[nodiscard]] std::vector<const Node*> parameters() const;
  // A function's block; null for a prototype.
  [[nodiscard]] const Node* body() const;
  [[nodiscard]] bool is_assignment() const;
};

struct RecordLayout {
  struct Field {
    std::string name;
    uint64_t offset = 0;
  };

  // As the source can name it; empty for a type declared inside a function.
  std::string name;
  uint64_t size = 0;
  uint64_t alignment = 0;
  std::vector<Field> fields;
  Place place;
};

struct Layout {
  ElementType element;
  std::optional<RecordLayout> record;
};

struct Syntax {
  std::string source;
  std::string options;
  // The kernel first, then all that it reaches. Prototypes of those are listed apart.
  std::vector<Node> functions;
  std::vector<Node> prototypes;
  // Those that the functions use, without their initialisers.
  std::vector<Node> program_variables;
  // The CLK_ bits of each sampler that they make from a constant; all bits if those are not known.
  std::vector<uint32_t> samplers;
  std::vector<Layout> layouts;
  // The bodies of functions that the kernel does not reach.
  std::vector<std::pair<uint32_t, uint32_t>> unreached;
  uint32_t last_line = 0;

  [[nodiscard]] const Node& kernel() const { return functions.front(); }
  [[nodiscard]] const Node* function_named(const std::string& name) const;
  [[nodiscard]] std::string text_of(const Node& node) const;
};

// The nodes above the one being visited, outermost first.
using Ancestors = std::vector<const Node*>;

void walk(const Node& node, const std::function<void(const Node&, const Ancestors&)>& visit);
void walk(const Syntax& syntax, const std::function<void(const Node&, const Ancestors&)>& visit);
bool contains_node(const Node& root, bool (*wanted)(const Node&));
// The nearest ancestor that is more than parentheses or an implicit cast.
const Node* user_of(const Ancestors& above);

bool is_barrier(const Node& node);
bool is_atomic_call(const Node& node);

}  // namespace clshadow
