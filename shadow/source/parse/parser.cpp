#include "shadow/source/parse/parser.h"

#include <algorithm>
#include <set>

#include "shadow/model/text.h"
#include "shadow/source/parse/clang_types.h"
#include "shadow/source/parse/clang_unit.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

Kind kind_of(CXCursorKind kind) {
  switch (kind) {
    case CXCursor_FunctionDecl: return Kind::function;
    case CXCursor_ParmDecl: return Kind::parameter;
    case CXCursor_VarDecl: return Kind::variable;
    case CXCursor_DeclStmt: return Kind::declaration;
    case CXCursor_CompoundStmt: return Kind::block;
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt: return Kind::branch;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt: return Kind::loop;
    case CXCursor_CaseStmt: return Kind::case_label;
    case CXCursor_ReturnStmt: return Kind::return_statement;
    case CXCursor_BinaryOperator: return Kind::binary;
    case CXCursor_CompoundAssignOperator: return Kind::compound_assignment;
    case CXCursor_UnaryOperator: return Kind::unary;
    case CXCursor_CallExpr: return Kind::call;
    case CXCursor_CStyleCastExpr: return Kind::cast;
    case CXCursor_UnexposedExpr: return Kind::implicit_cast;
    case CXCursor_ParenExpr: return Kind::parentheses;
    case CXCursor_DeclRefExpr: return Kind::reference;
    case CXCursor_ArraySubscriptExpr: return Kind::subscript;
    case CXCursor_MemberRefExpr: return Kind::member;
    case CXCursor_UnaryExpr: return Kind::unevaluated;
    case CXCursor_GCCAsmStmt: return Kind::assembly;
    default: return Kind::other;
  }
}

class TreeBuilder {
 public:
  explicit TreeBuilder(Syntax& syntax) : syntax_(syntax), types_(syntax.layouts) {}

  // False if the unit has no such kernel.
  bool build(const ClangUnit& unit, const std::string& kernel) {
    for (auto [at, end] = unit.definitions.equal_range(kernel); at != end; ++at)
      reach(at->second.cursor);
    if (reached_.empty()) return false;
    // The list grows as calls are found.
    for (size_t i = 0; i < reached_.size(); ++i)  // NOLINT(modernize-loop-convert)
      syntax_.functions.push_back(convert(reached_[i]));
    std::set<std::string> names;
    for (const Node& function : syntax_.functions) names.insert(function.name);
    for (const std::string& name : names)
      for (auto [at, end] = unit.prototypes.equal_range(name); at != end; ++at)
        if (is_reached(clang_getCursorDefinition(at->second)))
          syntax_.prototypes.push_back(convert(at->second));
    for (const auto& [name, function] : unit.definitions)
      if (!names.contains(name) || !is_reached(function.cursor))
        syntax_.unreached.push_back(function.body);
    syntax_.last_line = place_of(clang_getRangeEnd(clang_getCursorExtent(reached_[0]))).line;
    return true;
  }

 private:
  [[nodiscard]] bool is_reached(CXCursor function) const {
    return std::ranges::any_of(
        reached_, [&](const CXCursor& known) { return clang_equalCursors(known, function) != 0; });
  }

  void reach(CXCursor function) {
    if (function.kind == CXCursor_FunctionDecl && is_in_source(function) && !is_reached(function))
      reached_.push_back(function);
  }

  // Follows a reference to a variable at program scope, and on through its initialiser.
  void reach_variable(CXCursor reference, uint32_t identity) {
    const CXCursor declared = clang_getCursorReferenced(reference);
    if (declared.kind != CXCursor_VarDecl ||
        clang_getCursorSemanticParent(declared).kind != CXCursor_TranslationUnit ||
        std::ranges::count(syntax_.program_variables, identity, &Node::identity) > 0 ||
        !is_in_source(declared))
      return;
    const CXCursor defined = clang_getCursorDefinition(declared);
    const CXCursor variable = clang_Cursor_isNull(defined) ? declared : defined;
    const Node head = syntax_.program_variables.emplace_back(head_of(variable));
    if (head.type.shape == TypeFacts::Shape::sampler ||
        head.type.shape == TypeFacts::Shape::pointer)
      convert(variable);
  }

  // A sampler is made from an integer constant, however the macros spell it.
  void note_sampler(CXCursor constant) {
    const std::unique_ptr<void, void (*)(void*)> value(clang_Cursor_Evaluate(constant),
                                                       clang_EvalResult_dispose);
    syntax_.samplers.push_back(value && clang_EvalResult_getKind(value.get()) == CXEval_Int
                                   ? static_cast<uint32_t>(clang_EvalResult_getAsInt(value.get()))
                                   : UINT32_MAX);
  }

  uint32_t identity_of(CXCursor declaration) {
    const void* key = clang_getCanonicalCursor(declaration).data[0];
    return identities_.try_emplace(key, static_cast<uint32_t>(identities_.size() + 1))
        .first->second;
  }

  // The text between two offsets, without the directives that the preprocessor may put there.
  [[nodiscard]] std::string token_between(uint32_t from, uint32_t to) const {
    std::string token;
    if (from >= to) return token;
    for (const std::string_view line :
         split(std::string_view(syntax_.source).substr(from, to - from), '\n'))
      if (!trim(line).starts_with('#')) token += trim(line);
    return token;
  }

  Node head_of(CXCursor cursor) {
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const auto limit = static_cast<uint32_t>(syntax_.source.size());
    Node node{.kind = kind_of(cursor.kind),
              .begin = std::min(source_offset(clang_getRangeStart(extent)), limit)};
    node.end = std::clamp(source_offset(clang_getRangeEnd(extent)), node.begin, limit);
    node.place = place_of(clang_getCursorLocation(cursor));
    const bool declares = node.kind == Kind::variable || node.kind == Kind::parameter;
    if (declares || clang_isExpression(cursor.kind))
      node.type = types_.facts_of(clang_getCursorType(cursor));
    if (node.kind == Kind::function) node.type = types_.facts_of(clang_getCursorResultType(cursor));
    if (declares || node.kind == Kind::function || node.kind == Kind::call ||
        node.kind == Kind::reference)
      node.name = take_string(clang_getCursorSpelling(cursor));
    if (declares || node.kind == Kind::function)
      node.name_offset = source_offset(clang_getCursorLocation(cursor));
    if (declares || node.kind == Kind::reference)
      node.identity = identity_of(clang_getCursorReferenced(cursor));
    if (node.kind == Kind::variable) {
      node.has_initializer = !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor));
      node.is_static = clang_Cursor_getStorageClass(cursor) == CX_SC_Static;
    }
    return node;
  }

  // clang ends `(float4)(x)` before its last parenthesis, and so all that ends with it.
  void mend_extent(Node& node) const {
    if (!node.children.empty()) node.end = std::max(node.end, node.children.back().end);
    if (node.kind != Kind::cast || node.type.shape != TypeFacts::Shape::vector) return;
    const std::string text = syntax_.text_of(node);
    const size_t next = syntax_.source.find_first_not_of(" \t\r\n", node.end);
    if (std::ranges::count(text, '(') > std::ranges::count(text, ')') &&
        next != std::string::npos && syntax_.source[next] == ')')
      node.end = static_cast<uint32_t>(next + 1);
  }

  void name_operator(Node& node) const {
    if (node.children.empty()) return;
    const Node& first = node.children[0];
    const std::string after_first =
        token_between(first.end, node.children.size() == 2 ? node.children[1].begin : node.end);
    if (node.kind == Kind::binary || node.kind == Kind::compound_assignment) {
      node.name = after_first;
    } else if (node.kind == Kind::unary) {
      node.name = first.begin > node.begin ? token_between(node.begin, first.begin) : after_first;
    } else if (node.kind == Kind::member) {
      node.name = first.type.shape == TypeFacts::Shape::pointer ? "->" : ".";
    } else if (node.kind == Kind::implicit_cast &&
               (first.begin != node.begin || first.end != node.end)) {
      // libclang names neither swizzles nor as_type.
      const bool is_swizzle = first.begin == node.begin &&
                              (after_first.starts_with('.') || after_first.starts_with("->"));
      node.kind = is_swizzle ? Kind::swizzle : Kind::other;
      node.name = after_first;
    }
  }

  [[nodiscard]] static std::vector<CXCursor> parts_of(CXCursor cursor, Kind kind) {
    std::vector<CXCursor> parts;
    if (kind == Kind::variable) {
      const CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
      if (!clang_Cursor_isNull(initializer)) parts.push_back(initializer);
    } else if (kind == Kind::call) {
      for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i)
        parts.push_back(clang_Cursor_getArgument(cursor, static_cast<unsigned>(i)));
    } else if (kind != Kind::parameter && kind != Kind::unevaluated) {
      parts = children_of(cursor);
      std::erase_if(parts, [](const CXCursor& part) {
        return !clang_isExpression(part.kind) && !clang_isStatement(part.kind) &&
               part.kind != CXCursor_VarDecl && part.kind != CXCursor_ParmDecl;
      });
    }
    return parts;
  }

  Node convert(CXCursor cursor) {
    Node node = head_of(cursor);
    if (node.kind == Kind::call) reach(clang_getCursorDefinition(cursor));
    if (node.kind == Kind::function) {
      const std::string head = token_between(node.begin, node.name_offset);
      node.is_kernel = mentions(head, "__kernel") || mentions(head, "kernel");
    }
    if (node.kind == Kind::reference) reach_variable(cursor, node.identity);
    for (const CXCursor& part : parts_of(cursor, node.kind)) {
      node.children.push_back(convert(part));
      if (node.type.shape == TypeFacts::Shape::sampler && node.kind != Kind::call &&
          node.children.back().type.is_integer())
        note_sampler(part);
    }
    mend_extent(node);
    name_operator(node);
    return node;
  }

  Syntax& syntax_;
  TypeReader types_;
  std::vector<CXCursor> reached_;
  std::map<const void*, uint32_t> identities_;
};

}  // namespace

Parsed parse_kernel(const Unit& unit, const std::string& kernel, const Device& device) {
  const std::shared_ptr<ClangUnit> whole = clang_unit(unit, device);
  if (!whole->problem.empty()) return {.problem = whole->problem};

  const std::lock_guard lock(whole->in_use);
  Syntax syntax{
      .source = unit.source, .options = unit.options, .layouts = {{scalar_type(Scalar::u8), {}}}};
  if (!TreeBuilder(syntax).build(*whole, kernel) || !syntax.kernel().body())
    return {.problem = "the kernel is not in the source"};
  return {.syntax = std::move(syntax)};
}

}  // namespace clshadow
