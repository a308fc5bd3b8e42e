#pragma once

#include <string>
#include <vector>

#include "shadow/source/instrument/add_audit.h"
#include "shadow/source/instrument/rewrite.h"

// The parts of add_audit, which share one table of sites.
namespace clshadow {

class SiteTable {
 public:
  explicit SiteTable(const Syntax& source);

  // Returns the new site's index.
  uint32_t add(Site::Kind kind, const Node& node);
  // The region site of a kernel parameter or __local variable, made when first asked for.
  uint32_t region_of(const Node& declaration);
  [[nodiscard]] const Node* declaration_of(const Node& reference);
  // Where a variable is mentioned: reads first.
  [[nodiscard]] std::vector<Place> uses_of(const Node& declaration) const;

  const Syntax& syntax;
  std::vector<Site> sites;
  // Without such a cast, a private pointer cannot be misaligned.
  bool casts_private_pointers = false;

 private:
  std::map<uint32_t, const Node*> declarations_;
  std::map<uint32_t, uint32_t> regions_;
};

// Each returns the node's new text, which is its old one where there is nothing to do.
std::string trace_access(SiteTable& table, Rewriting& at);
std::string define_undefined(SiteTable& table, Rewriting& at);

}  // namespace clshadow
