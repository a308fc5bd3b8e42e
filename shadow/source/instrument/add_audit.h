#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shadow/model/launch.h"
#include "shadow/source/parse/syntax.h"

namespace clshadow {

// A place in the source that the audited kernel logs, fills or marks.
struct Site {
  enum class Kind : uint8_t {
    read,
    write,
    update,
    atomic,
    // These log an offset into a declared array, and an address.
    outside_array,
    misaligned,
    // The address is the barrier's flags.
    barrier,
    early_return,
    region,
    private_variable,
    division,
    conversion,
    narrow_multiply,
    missing_return,
  };

  Kind kind = Kind::read;
  Place place;
  // The expression or variable, as written.
  std::string text;
  Space space = Space::private_memory;
  // For an access: the region or array that the source shows it to be meant for, if it does.
  std::optional<uint32_t> region;
  // For a region that is a kernel argument.
  std::optional<uint32_t> argument;
  // A declared array's size.
  uint64_t bytes = 0;
  // The access touches some lanes of a vector, and the log does not say which.
  bool lanes_unknown = false;
  // Conditions above a barrier or return, innermost first; or where a variable is used.
  std::vector<Place> related;
};

struct AuditedKernel {
  Unit traced;
  // Logs barriers and returns alone, and does not wait at them: divergence cannot upset the shadow.
  Unit without_barriers;
  std::vector<Site> sites;
};

std::optional<AuditedKernel> add_audit(const Syntax& expanded);

}  // namespace clshadow
