// Gives different values to unset memory and to operations without a result, first to all of
// them and then to one at a time, and sees whether the output changes.

#include "shadow/diagnose/experiments.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

// As floats: NaN, huge and hugely negative, so that a maximum or minimum cannot hide all three.
constexpr std::array<uint32_t, 3> kPatterns{0xff, 0x7e, 0xfe};

class UndefinedValues {
 public:
  UndefinedValues(Inquiry& inquiry, const AuditPrograms& audit)
      : inquiry_(inquiry), audit_(audit) {}

  void run() {
    const ControlBlock first(inquiry_.subject.launch(), {});
    baseline_ = execute(first);
    std::vector<uint32_t> suspects;
    for (uint32_t site = 0; site < audit_.sites.size(); ++site)
      if (is_unset_memory(audit_.sites[site]) ||
          (audit_.sites[site].kind >= Site::Kind::division && first.mark(site) != 0))
        suspects.push_back(site);
    if (suspects.empty() || !baseline_.completed()) return;
    for (const uint32_t pattern : kPatterns) {
      if (!changes(pattern, -1)) continue;
      if (changes(0, -1)) return;
      for (const uint32_t site : suspects)
        if (changes(pattern, static_cast<int32_t>(site)))
          return report(audit_.sites[site], first.mark(site));
      return inquiry_.add_fault(
          Cause::uninitialized_read,
          "the output changes with the contents of memory that nothing has written",
          "Set every local and private variable before it is read.", {});
    }
  }

 private:
  static bool is_unset_memory(const Site& site) {
    return site.kind == Site::Kind::private_variable ||
           (site.kind == Site::Kind::region && site.space == Space::local);
  }

  [[nodiscard]] Outcome execute(const ControlBlock& control) const {
    return inquiry_.runner
        .on_serial_shadow(inquiry_.subject, inquiry_.subject.in_groups(audit_.traced), control)
        .outcome;
  }

  bool changes(uint32_t pattern, int32_t site) {
    const Subject& subject = inquiry_.subject;
    const Outcome outcome =
        execute(ControlBlock(subject.launch(), {.fill_pattern = pattern, .fill_site = site}));
    if (!outcome.completed()) {
      effect_ = "the kernel crashes";
      return outcome.status == Outcome::Status::crashed;
    }
    const Mismatch changed = subject.comparison.compare(baseline_.after, outcome.after);
    for (size_t i = 0; i < changed.by_view.size(); ++i) {
      if (changed.by_view[i].empty()) continue;
      effect_ =
          cat(subject.comparison.views[i].path(changed.by_view[i][0]),
              changed.count() > 1 ? cat(" and ", changed.count() - 1, " more change") : " changes");
      return true;
    }
    return false;
  }

  void report(const Site& site, uint32_t mark) {
    std::vector<Place> places{site.place};
    places.insert(places.end(), site.related.begin(), site.related.end());
    if (is_unset_memory(site)) {
      const bool local = site.space == Space::local;
      return inquiry_.add_fault(
          Cause::uninitialized_read,
          cat(local ? "__local `" : "`", site.text, "` (", site.place.text(),
              ") is read where nothing has written it: with other bytes in it, ", effect_),
          local ? cat("Set all of `", site.text,
                      "` that is read, then put a barrier; local memory does not start as zeros.")
                : cat("Give `", site.text, "` a value on every path."),
          places);
    }
    std::string what = "divides an integer by zero";
    std::string fix = "Test the divisor first.";
    if (site.kind == Site::Kind::conversion) {
      what = "converts a float that is NaN or outside the integer's range";
      fix = "Use a convert_..._sat function, or clamp the value first.";
    } else if (site.kind == Site::Kind::narrow_multiply) {
      what = "has an operand that does not fit 24 bits";
      fix = "Use an ordinary multiplication.";
    } else if (site.kind == Site::Kind::missing_return) {
      what = "ends without returning a value";
      fix = "Return a value on every path.";
    }
    inquiry_.add_fault(Cause::undefined_behavior,
                       cat('`', site.text, "` at ", site.place.text(), ' ', what,
                           ": with another result for it, ", effect_),
                       fix, places, {group_at(mark - 1, inquiry_.groups())});
  }

  Inquiry& inquiry_;
  const AuditPrograms& audit_;
  Outcome baseline_;
  std::string effect_;
};

}  // namespace

void vary_undefined_values(Inquiry& inquiry) {
  // A race reads slots before they are written, which would look like this fault.
  if (!inquiry.evidence.kernel_audited || inquiry.has_fault(Cause::data_race)) return;
  UndefinedValues(inquiry, *inquiry.subject.model->audit()).run();
}

}  // namespace clshadow
