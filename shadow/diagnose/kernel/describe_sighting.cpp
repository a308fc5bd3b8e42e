// Puts what the engine saw into words.

#include <algorithm>

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/wording.h"
#include "shadow/judge/judge_printed.h"
#include "shadow/model/text.h"
#include "shadow/source/instrument/slices.h"

namespace clshadow {
namespace {

using Seen = Sighting::Kind;
using Action = Step::Action;

constexpr const char* kCheckTheIndex =
    "Check the index and its guard against the size, or make the memory larger.";

std::string at(const std::vector<Place>& places) {
  if (places.empty()) return {};
  return cat(" at ", places[0].text(),
             places.size() > 1 ? cat(" (called from ", places.back().text(), ')') : "");
}

std::string_view verb_of(const Step& step) {
  if (step.action == Action::atomic) return "atomically updates";
  return step.action == Action::write ? "writes" : "reads";
}

std::string meeting_of(const Step& step) {
  return step.function == "barrier" ? "the barrier" : cat('`', step.function, '`');
}

class Description {
 public:
  Description(const Subject& subject, const Sighting& sighting)
      : subject_(subject), seen_(sighting), variable_(sighting.variable.value_or(Variable{})) {
    if (variable_.allocation && variable_.name.empty()) {
      variable_.name = cat("(allocation ", *variable_.allocation, ')');
      for (const View& view : subject.comparison.views) {
        if (view.allocation != variable_.allocation || view.offset != 0) continue;
        if (!view.name.starts_with("(before")) variable_.name = view.name;
        if (view.is_typed) variable_.strides = {view.type.size};
      }
    }
    if (!variable_.argument) return;
    const std::vector<Parameter>& parameters = subject.model->facts().parameters;
    if (*variable_.argument >= parameters.size()) return;
    const Parameter& parameter = parameters[*variable_.argument];
    variable_.name = parameter.name;
    variable_.place = parameter.place;
    if (parameter.shape == TypeFacts::Shape::pointer) variable_.strides = {parameter.element.size};
  }

  [[nodiscard]] Fault fault() const {
    Fault fault = words();
    fault.places = places();
    const Range& range = subject_.launch().range;
    fault.work_item = global_id_of(seen_.step.who, range);
    if (range.local_size != LocalSize::unknown)
      for (const uint64_t group : seen_.groups)
        fault.groups.push_back(group_at(group, range.groups()));
    return fault;
  }

 private:
  // The most telling first.
  [[nodiscard]] std::vector<Place> places() const {
    std::vector<Place> all;
    const auto add = [&](const std::vector<Place>& list, size_t from, size_t to) {
      for (size_t i = from; i < std::min(to, list.size()); ++i) all.push_back(list[i]);
    };
    const std::vector<Place> others = seen_.other ? seen_.other->places : std::vector<Place>();
    add(seen_.step.places, 0, 1);
    add(others, 0, 1);
    if (seen_.kind == Seen::unset) all.push_back(variable_.place);
    add(seen_.related, 0, SIZE_MAX);
    add(seen_.step.places, 1, SIZE_MAX);
    add(others, 1, SIZE_MAX);
    return all;
  }

  [[nodiscard]] std::string who(const Step& step) const {
    return name_of(step.who, subject_.launch().range);
  }
  [[nodiscard]] std::string who() const { return who(seen_.step); }
  [[nodiscard]] std::string here() const { return at(seen_.step.places); }
  [[nodiscard]] std::string name() const {
    return variable_.name.empty() ? "a value without a name" : cat('`', variable_.name, '`');
  }

  // "`tile[3][4]`", or "byte 6 of `cell`".
  [[nodiscard]] std::string element() const {
    std::string path = variable_.name;
    int64_t rest = seen_.offset;
    for (const uint64_t stride : variable_.strides) {
      const auto step = static_cast<int64_t>(std::max<uint64_t>(stride, 1));
      const int64_t index = rest / step - (rest % step < 0 ? 1 : 0);
      path += cat('[', index, ']');
      rest -= index * step;
    }
    const std::string whole = variable_.name.empty() ? name() : cat('`', path, '`');
    return rest == 0 ? whole : cat("byte ", rest, " of ", whole);
  }

  [[nodiscard]] std::string access() const {
    return cat(who(), ' ', verb_of(seen_.step), ' ', element(), here());
  }
  [[nodiscard]] std::string access_through(std::string_view pointer) const {
    return cat(who(), ' ', verb_of(seen_.step), " memory through ", pointer, here());
  }

  [[nodiscard]] Fault race() const {
    const std::string flag =
        variable_.space == Space::local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    const std::string between_groups =
        "No barrier orders two groups: write to a second buffer, use atomics, or split the kernel "
        "in two.";
    if (!seen_.other)
      return {Cause::data_race,
              cat(access(), ", which another work-item uses too, with nothing to order the two"),
              cat("Within a group, put barrier(", flag, ") between them.",
                  variable_.space == Space::local ? "" : ' ' + between_groups)};
    const Step& other = *seen_.other;
    const std::string both = cat(who(other), ' ', verb_of(other), ' ', element(), at(other.places),
                                 " and ", who(), ' ', verb_of(seen_.step), " it", here());
    if (other.who.group != seen_.step.who.group)
      return {Cause::data_race, both + ", and nothing orders the two groups", between_groups};
    if (other.who.item == kWholeGroup)
      return {Cause::data_race,
              both + ", with no barrier before the copy or wait after it between them",
              "Put a barrier between earlier accesses and the copy, and wait_group_events before "
              "later ones."};
    if (!seen_.related.empty())
      return {
          Cause::data_race,
          cat(both, ", and the barrier", at(seen_.related), " does not fence this kind of memory"),
          cat("Add ", flag, " to that barrier.")};
    const bool is_one_store = other.action == Action::write && seen_.step.action == Action::write &&
                              other.places == seen_.step.places;
    return {Cause::data_race, both + ", with no barrier between them",
            is_one_store ? "Use an atomic function, or give each work-item its own element."
                         : cat("Put barrier(", flag,
                               ") between the two accesses; work-items do not move in lock-step.")};
  }

  [[nodiscard]] Fault divergence() const {
    const Step& other = seen_.other.value();
    const std::string meeting = meeting_of(seen_.step);
    if (seen_.kind == Seen::divergent_arguments)
      return {Cause::barrier_divergence,
              cat(who(), " and ", who(other), " give ", meeting, here(), " different arguments"),
              "Give the function the same arguments in every work-item of the group."};
    return {
        Cause::barrier_divergence,
        cat(seen_.count > 0 ? cat("only ", seen_.count, " of ", seen_.bytes, " work-items reach ")
                            : who() + " reaches ",
            meeting, here(), ": ", who(other),
            other.function.empty() ? " ends without it"
                                   : cat(" goes to ", meeting_of(other), at(other.places))),
        "Let every work-item reach each barrier and group function: put the condition round "
        "the work, and leave the call outside it."};
  }

  [[nodiscard]] Fault unset() const {
    const bool is_local = variable_.space == Space::local;
    return {Cause::uninitialized_read,
            cat(who(), " reads ", is_local ? "__local " : "", element(), here(),
                is_local ? " before anything has written it" : ", where it has no value"),
            is_local
                ? cat("Set all of ", name(),
                      " that is read, then put a barrier; local memory does not start as zeros.")
                : cat("Give ", name(),
                      " a value on every path, and use no pointer to it once its block or function "
                      "has ended.")};
  }

  [[nodiscard]] Fault restricted() const {
    const std::vector<Parameter>& parameters = subject_.model->facts().parameters;
    return {
        Cause::undefined_behavior,
        cat(access(), ", after writing the same bytes through ",
            seen_.count < parameters.size() ? cat('`', parameters[seen_.count].name, '`')
                                            : "another argument",
            at(seen_.other.value().places), ", though `restrict` promises that the two share none"),
        "Pass separate memory for the two arguments, or take `restrict` off both."};
  }

  [[nodiscard]] Fault undefined(const std::string& what, const char* fix) const {
    return {Cause::undefined_behavior, cat(who(), ' ', what, here()), fix};
  }

  [[nodiscard]] Fault words() const {
    constexpr Cause kOutside = Cause::out_of_bounds;
    switch (seen_.kind) {
      case Seen::divergence:
      case Seen::divergent_arguments: return divergence();
      case Seen::race:
      case Seen::possible_race: return race();
      case Seen::unset: return unset();
      case Seen::outside:
        return {kOutside,
                cat(access(), ": ", counted(seen_.bytes, "byte"), " at offset ", seen_.offset,
                    " of ", name(), ", which has ", counted(variable_.size, "byte")),
                kCheckTheIndex};
      case Seen::outside_member:
        return {kOutside,
                cat(who(), ' ', verb_of(seen_.step), " offset ", seen_.offset,
                    " of an array or vector", seen_.variable ? " inside " + name() : "", here(),
                    ", which has ", counted(seen_.count, "byte")),
                kCheckTheIndex};
      case Seen::outside_image:
        return {kOutside, cat(who(), " writes outside the image ", name(), here()),
                "Test the coordinates against the image's size first."};
      case Seen::image_coordinate:
        return {kOutside,
                cat(who(), " reads outside the image ", name(), here(), " with no addressing mode"),
                "Use a sampler with CLK_ADDRESS_CLAMP_TO_EDGE or another mode, or clamp the "
                "coordinates."};
      case Seen::image_format:
        return undefined(
            cat("calls `", seen_.step.function, "` on ", name(),
                ", whose channel type it is not for,"),
            "Use the function that ends in f for float and normalised channels, in i for signed "
            "integers and in ui for unsigned ones. To get the bits, use as_int4 or the like.");
      case Seen::image_sampler:
        return undefined(
            cat("gives `", seen_.step.function, "` a sampler that it is not defined for"),
            "Integer coordinates need CLK_NORMALIZED_COORDS_FALSE and CLK_FILTER_NEAREST, integer "
            "colours need CLK_FILTER_NEAREST, and repeating needs normalised coordinates.");
      case Seen::null_pointer:
        return {kOutside,
                access_through(seen_.variable ? name() + ", which is null," : "a null pointer"),
                "Test the pointer first, or pass a buffer."};
      case Seen::wild_pointer:
        return {kOutside, access_through("a pointer that is into no buffer or variable"),
                "Make pointers only from the kernel's arguments and variables."};
      case Seen::unset_pointer:
        return {Cause::uninitialized_read, access_through("a pointer that nothing has set"),
                "Give the pointer a value on every path."};
      case Seen::misaligned:
        return {Cause::undefined_behavior,
                cat(access(), ", at offset ", seen_.offset, " of ", name(),
                    ", through a pointer that must be aligned to ", seen_.count, " bytes"),
                "Use vloadn and vstoren, which need only the scalar's alignment, or pad the data."};
      case Seen::constant_write:
        return {Cause::undefined_behavior, access() + ", which is constant memory",
                "Keep data that the kernel changes in __global or private memory."};
      case Seen::unawaited_copy:
        return {Cause::undefined_behavior,
                cat("the kernel ends without waiting for the asynchronous copy", here()),
                "Pass the copy's event to wait_group_events."};
      case Seen::invalid_event:
        return undefined("waits for an event that no copy has returned",
                         "Wait only for copies that were made.");
      case Seen::unreachable:
        return undefined("gets to code that is marked unreachable", "Handle that case.");
      case Seen::missing_return:
        return undefined(cat("leaves `", seen_.step.function, "` without returning a value"),
                         "Return a value on every path.");
      case Seen::division:
        return undefined("divides an integer by zero, or the least one by -1,",
                         "Test the divisor first.");
      case Seen::conversion:
        return undefined("converts a float that is NaN or outside the integer's range",
                         "Use a convert_..._sat function, or clamp the value first.");
      case Seen::narrow_multiply:
        return undefined(
            cat("gives `", seen_.step.function, "` an operand that does not fit 24 bits"),
            "Use an ordinary multiplication.");
      case Seen::fourth_lane:
        return undefined(
            "uses the fourth component of a vector that has three",
            "Name the components that you need, or widen with a literal such as (float4)(v, 0).");
      case Seen::bad_operands:
        if (seen_.step.function == "clamp")
          return undefined("gives `clamp` a lower bound that is above the upper one",
                           "Put the bounds in order, or handle an empty range first.");
        if (seen_.step.function == "smoothstep")
          return undefined("gives `smoothstep` a NaN, or a first edge that is not below the second",
                           "For a falling step, swap the edges and take the result from 1.");
        return undefined(cat("gives `", seen_.step.function, "` a NaN"),
                         "Use fmin or fmax, which are defined to ignore a NaN.");
      case Seen::bad_bool:
        return undefined("reads a `bool` whose byte is neither 0 nor 1",
                         "Keep flags in `uchar`, or store only 0 and 1.");
      case Seen::overflow:
        return undefined(
            cat("overflows a signed integer", at(seen_.related), ", and uses the value"),
            "Compute in a wider type, or in an unsigned one if it should wrap.");
      case Seen::restricted: return restricted();
      case Seen::punned:
        return {Cause::undefined_behavior,
                cat(access(), " as `", seen_.step.function, "`, after writing there as `",
                    seen_.other.value().function, '`', at(seen_.other->places)),
                "Compilers assume that such types never share bytes. Use as_type, a union or a "
                "vector type."};
      case Seen::non_finite:
        return {Cause::non_finite,
                cat(who(seen_.step), " makes a NaN or an infinity from finite values",
                    at(seen_.step.places), ", in ", seen_.step.function),
                "Guard the operation against the values that take it out of its domain or range."};
    }
    return {};
  }

  const Subject& subject_;
  const Sighting& seen_;
  Variable variable_;
};

}  // namespace

Fault fault_of(const Subject& subject, const Sighting& sighting) {
  return Description(subject, sighting).fault();
}

std::vector<Fault> certain_faults(const Subject& subject, const EngineReport& report) {
  std::vector<const Sighting*> sightings;
  for (const Sighting& sighting : report.sightings)
    if (sighting.is_certain()) sightings.push_back(&sighting);
  std::ranges::stable_sort(sightings, {}, [](const Sighting* one) { return one->step.who; });
  std::vector<Fault> faults;
  for (const Sighting* sighting : sightings) {
    Fault fault = fault_of(subject, *sighting);
    const auto first = std::ranges::find(faults, fault.cause, &Fault::cause);
    if (first == faults.end()) {
      faults.push_back(std::move(fault));
      continue;
    }
    first->places.insert(first->places.end(), fault.places.begin(), fault.places.end());
    first->groups.insert(first->groups.end(), fault.groups.begin(), fault.groups.end());
  }
  const Triple all = with_groups(subject.launch().range).groups();
  for (Fault& fault : faults) {
    std::ranges::sort(fault.groups, {},
                      [&](const Triple& group) { return linear_index(group, all); });
    fault.groups.erase(std::unique(fault.groups.begin(), fault.groups.end()), fault.groups.end());
  }
  return faults;
}

bool accounts_for_difference(const Subject& subject, const EngineReport& a, const EngineReport& b) {
  if (!a.completed || !b.completed) return false;
  if (subject.wrong.empty()) return !print_alike(subject, a.printed, b.printed);
  return 2 * subject.comparison.among(subject.wrong, a.after, b.after).count() >
         subject.wrong.count();
}

std::string change_between(const Subject& subject, const EngineReport& a, const EngineReport& b) {
  const Mismatch changed = subject.comparison.compare(a.after, b.after);
  for (size_t i = 0; i < changed.by_view.size(); ++i)
    if (!changed.by_view[i].empty())
      return cat(
          subject.comparison.views[i].path(changed.by_view[i][0]),
          changed.count() > 1 ? cat(" and ", changed.count() - 1, " more change") : " changes");
  return print_alike(subject, a.printed, b.printed) ? "" : "what the kernel prints changes";
}

}  // namespace clshadow
