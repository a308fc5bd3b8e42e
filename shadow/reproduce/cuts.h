#pragma once

#include <span>

#include "shadow/replay/subject.h"
#include "shadow/reproduce/pieces.h"
#include "shadow/source/instrument/rewrite.h"

// Smaller forms of a launch. None is known to compile, or to keep the fault.
namespace clshadow {

// The pieces are in order.
std::string without(std::string source, std::span<const Piece> pieces);
// Without the functions, types, tables and macros that the kernel does not name, however
// indirectly.
std::string without_unused(const std::string& source, const std::string& kernel);
// The source with its nth #if replaced by each of its branches in turn, and by nothing. Empty if
// there is no such #if.
std::vector<std::string> with_one_branch(const std::string& source, size_t nth);
std::string without_macro_options(const std::string& options);
// Edits of the launch's source from an offset on, in order: a statement for the branch or loop that
// holds it and, if asked for, an operand or a constant for an expression.
std::vector<Edit> simplifications(const Subject& subject, size_t from, bool with_expressions);

std::vector<Launch> smaller_ranges(const Launch& launch, size_t dimension);
// Nothing if the kernel uses the argument.
std::optional<Launch> without_argument(const Subject& subject, size_t index);
// Nothing for an image, or for memory that is small or partly bound.
std::optional<Launch> with_half_of(const Launch& launch, size_t allocation);

}  // namespace clshadow
