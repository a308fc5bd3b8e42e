#include "shadow/model/call.h"

#include <set>

#include "shadow/model/text.h"

namespace clshadow {

std::string sites_of(const std::vector<Call>& calls) {
  // Folders differ from one machine to the next.
  std::multiset<std::string> sites;
  for (const Call& call : calls) {
    std::string site = call.function;
    for (const Frame& frame : call.stack)
      site += frame.line > 0 ? cat('<', file_name(frame.file), ':', frame.line)
                             : cat('<', file_name(frame.module), '+', frame.offset);
    sites.insert(std::move(site));
  }
  return join(sites, " ");
}

}  // namespace clshadow
