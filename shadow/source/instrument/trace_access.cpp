// Wraps each access to memory, so that it is logged and checked against its array and alignment.

#include <algorithm>
#include <set>

#include "shadow/model/text.h"
#include "shadow/source/instrument/site_table.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;
using Shape = TypeFacts::Shape;

bool is_shared(Space space) { return space != Space::private_memory; }

bool is_vector_lane(const Node& node) {
  return node.kind == Kind::subscript && node.children[0].type.shape == Shape::vector;
}

bool is_dereference(const Node& node) {
  return (node.kind == Kind::subscript && !is_vector_lane(node)) ||
         (node.kind == Kind::unary && node.name == "*");
}

// The variable that an address is worked out from, as long as no pointer is loaded on the way.
const Node* root_of(const Node& wrapped) {
  const Node& node = wrapped.unwrapped();
  if (node.kind == Kind::reference) return &node;
  const bool is_sum = node.kind == Kind::binary && (node.name == "+" || node.name == "-");
  const bool is_address = node.kind == Kind::unary && node.name == "&";
  if (!is_sum && !is_address && node.kind != Kind::cast && node.kind != Kind::member &&
      !is_dereference(node))
    return nullptr;
  for (const Node& child : node.children) {
    const Node& inner = child.unwrapped();
    if (child.type.is_integer() && !is_address) continue;
    const bool loads_pointer =
        inner.type.shape == Shape::pointer && (is_dereference(inner) || inner.kind == Kind::member);
    return loads_pointer ? nullptr : root_of(inner);
  }
  return nullptr;
}

bool is_reassigned(const Syntax& syntax, const Node& parameter) {
  bool found = false;
  walk(syntax.kernel(), [&](const Node& node, const Ancestors& /*above*/) {
    found = found || (node.kind == Kind::binary && node.name == "=" &&
                      node.children[0].unwrapped().identity == parameter.identity);
  });
  return found;
}

// What one access does: how many bytes it touches from where, and how.
struct Access {
  Site::Kind kind = Site::Kind::read;
  Space space = Space::private_memory;
  const Node* root = nullptr;
  std::string size;
  std::string skip = "0";
  std::string alignment;
  bool lanes_unknown = false;
};

// Statements that check and log the pointer variable `pointer`; empty if there is nothing to do.
std::string checks(SiteTable& table, const Node& node, const std::string& pointer,
                   const Access& access) {
  const Node* declared = access.root ? table.declaration_of(*access.root) : nullptr;
  const std::string address = cat("(ulong)", pointer, " + ", access.skip);
  std::string text;
  if (declared && declared->kind == Kind::variable && declared->type.shape == Shape::array &&
      declared->type.size > 0) {
    const uint32_t site = table.add(Site::Kind::outside_array, node);
    table.sites[site].bytes = declared->type.size;
    table.sites[site].related = {declared->place};
    text += cat(pointer, " = (__typeof__(", pointer, "))(__cs_within(__cs_who, ", address, ", ",
                access.size, ", (ulong)", declared->name, ", sizeof ", declared->name, ", ", site,
                ") - ", access.skip, "); ");
  }
  if (!access.alignment.empty() && (is_shared(access.space) || table.casts_private_pointers))
    text += cat("__cs_aligned(__cs_who, (ulong)", pointer, ", ", access.alignment, ", ",
                table.add(Site::Kind::misaligned, node), "); ");
  if (!is_shared(access.space)) return text;

  const std::vector<const Node*> parameters = table.syntax.kernel().parameters();
  std::optional<uint32_t> region;
  if (declared && std::ranges::count(parameters, declared) > 0 &&
      !is_reassigned(table.syntax, *declared))
    region = table.region_of(*declared);
  const uint32_t site = table.add(access.kind, node);
  table.sites[site].space = access.space;
  table.sites[site].region = region;
  table.sites[site].lanes_unknown = access.lanes_unknown;
  return cat(text, "__cs_trace_access(", address, ", ", access.size, ", ", site, ", ",
             access.kind == Site::Kind::read ? "__cs_load" : "__cs_store", "); ");
}

// The first lane of a swizzle whose lanes lie side by side, in whatever order.
std::optional<size_t> first_lane_of(const Node& swizzle, uint32_t of_lanes) {
  if (swizzle.name == ".lo") return 0;
  if (swizzle.name == ".hi") return of_lanes == 3 ? std::nullopt : std::optional(of_lanes / 2);
  const std::string name = lower_case(swizzle.name);
  const bool numbered = name.starts_with(".s");
  std::set<size_t> lanes;
  for (const char letter :
       std::string_view(name).substr(std::min<size_t>(numbered ? 2 : 1, name.size())))
    lanes.insert(numbered ? std::string_view("0123456789abcdef").find(letter)
                          : std::min(std::string_view("xyzw").find(letter),
                                     std::string_view("rgba").find(letter)));
  if (lanes.size() != swizzle.type.lanes || *lanes.rbegin() >= of_lanes ||
      *lanes.rbegin() - *lanes.begin() + 1 != lanes.size())
    return std::nullopt;
  return *lanes.begin();
}

// Nothing if the expression only names memory, as under `&` or before `.member`.
std::optional<Access> access_by(const Node& node, Ancestors above) {
  Access access{.space = node.type.space, .root = root_of(node), .size = cat(node.type.size)};
  if (node.type.shape == Shape::vector && node.type.lanes == 3)
    access.size = cat(3 * scalar_size(node.type.scalar));
  const Node* whole = &node;
  for (const Node* user = user_of(above); user; user = user_of(above)) {
    const bool is_first = &user->children[0].unwrapped() == whole;
    if (is_first && ((user->kind == Kind::unary && user->name == "&") ||
                     (user->kind == Kind::member && user->name == ".")))
      return std::nullopt;
    if (is_first && user->is_assignment())
      access.kind = user->name == "=" ? Site::Kind::write : Site::Kind::update;
    if (!is_first || whole->type.shape != Shape::vector ||
        (user->kind != Kind::swizzle && !is_vector_lane(*user)))
      break;
    const auto lane = whole == &node && user->kind == Kind::swizzle
                          ? first_lane_of(*user, node.type.lanes)
                          : std::nullopt;
    access.lanes_unknown = !lane;
    if (lane)
      std::tie(access.size, access.skip) =
          std::pair{cat(user->type.lanes * scalar_size(node.type.scalar)),
                    cat(*lane * scalar_size(node.type.scalar))};
    whole = user;
    above.erase(std::ranges::find(above, user), above.end());
  }
  return access;
}

std::string trace_lvalue(SiteTable& table, const Rewriting& at) {
  const Node& node = at.node;
  std::optional<Access> access = access_by(node, at.above);
  if (!access) return at.text;
  if (node.kind == Kind::reference) access->root = nullptr;
  // Only a pointer can be misaligned; the compiler lays arrays and members out itself.
  if (is_dereference(node) && node.children[0].unwrapped().type.shape == Shape::pointer &&
      node.type.size > 1)
    access->alignment = cat("__alignof__(", table.syntax.text_of(node), ')');
  const std::string pointer = cat("__cs_pointer", table.sites.size());
  const std::string statements = checks(table, node, pointer, *access);
  if (statements.empty()) return at.text;
  // A member of a packed struct, or a type with a lowered alignment, must keep its own.
  const std::string address =
      cat("({ __auto_type ", pointer, " = &(", at.text, "); ", statements, pointer, "; })");
  const std::string type = cat("__cs_type", table.sites.size());
  if (node.type.shape != Shape::vector) return cat("(*", address, ')');
  return cat("(*({ typedef __typeof__(", table.syntax.text_of(node),
             ") __attribute__((aligned(1))) ", type, "; (", type, "*)", address, "; }))");
}

// No other check sees these: an overrun stays inside the struct, or only a member is accessed.
bool indexes_array_in_or_of_structs(SiteTable& table, const Node& node, const Ancestors& above) {
  if (node.kind != Kind::subscript || node.type.size == 0) return false;
  const Node& array = node.children[0].unwrapped();
  const Node* user = user_of(above);
  // A parameter that is written as an array is a pointer all the same.
  const Node* declared = array.kind == Kind::reference ? table.declaration_of(array) : nullptr;
  // One element may stand for any number at the end of a struct.
  return array.type.shape == Shape::array && array.type.size > node.type.size &&
         !(user && user->kind == Kind::unary && user->name == "&") &&
         (array.kind == Kind::member ||
          (declared && declared->kind == Kind::variable && node.type.shape == Shape::record));
}

void check_index(SiteTable& table, Rewriting& at) {
  const Node& array = at.node.children[0].unwrapped();
  const uint32_t site = table.add(Site::Kind::outside_array, at.node);
  table.sites[site].bytes = array.type.size;
  at.parts[1] = cat("__cs_index(__cs_who, (", at.parts[1], "), ", at.node.type.size, ", ",
                    array.type.size / at.node.type.size, ", ", site, ')');
  at.text = at.rejoined(table.syntax);
}

// vloadn(offset, p) and vstoren(data, offset, p), with or without _half.
std::string trace_vector_call(SiteTable& table, Rewriting& at) {
  const Node& node = at.node;
  const size_t last = node.children.size() - 1;
  const bool stores = node.name.starts_with("vstore");
  const uint32_t lanes = (stores ? node.children[0] : node).type.lanes;
  const uint32_t stride = lanes == 3 && contains(node.name, "a_half") ? 4 : lanes;
  const std::string pointer = cat("__cs_pointer", table.sites.size());
  const Access access{
      .kind = stores ? Site::Kind::write : Site::Kind::read,
      .space = node.children[last].type.target_space,
      .root = root_of(node.children[last]),
      .size = cat(lanes * table.syntax.layouts[node.children[last].type.layout].element.size)};
  const std::string statements = checks(table, node, pointer, access);
  if (statements.empty()) return at.text;
  at.parts[last] = cat("({ __auto_type ", pointer, " = (", at.parts[last], ") + (size_t)(",
                       at.parts[last - 1], ") * ", stride, "; ", statements, pointer, "; })");
  at.parts[last - 1] = "0";
  return at.rejoined(table.syntax);
}

std::string trace_atomic(SiteTable& table, Rewriting& at) {
  const Node& target = at.node.children[0];
  const std::string pointer = cat("__cs_pointer", table.sites.size());
  const Access access{.kind = Site::Kind::atomic,
                      .space = target.type.target_space,
                      .root = root_of(target),
                      .size = cat(table.syntax.layouts[target.type.layout].element.size)};
  at.parts[0] = cat("({ __auto_type ", pointer, " = ", at.parts[0], "; ",
                    checks(table, at.node, pointer, access), pointer, "; })");
  return at.rejoined(table.syntax);
}

}  // namespace

std::string trace_access(SiteTable& table, Rewriting& at) {
  const Node& node = at.node;
  if (node.kind == Kind::call && !table.syntax.function_named(node.name)) {
    if (is_atomic_call(node)) return trace_atomic(table, at);
    if ((node.name.starts_with("vload") || node.name.starts_with("vstore")) &&
        node.children.size() >= 2)
      return trace_vector_call(table, at);
  }
  if (indexes_array_in_or_of_structs(table, node, at.above)) check_index(table, at);
  const bool is_value = node.type.is_number() || node.type.shape == Shape::record;
  const bool names_memory = is_dereference(node) ||
                            (node.kind == Kind::member && is_shared(node.type.space)) ||
                            (node.kind == Kind::reference && node.type.space == Space::local);
  return is_value && names_memory ? trace_lvalue(table, at) : std::move(at.text);
}

}  // namespace clshadow
