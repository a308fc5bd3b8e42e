#include "shadow/reproduce/reduce.h"

#include <algorithm>
#include <unordered_set>

#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/reproduce/cuts.h"
#include "shadow/reproduce/pieces.h"
#include "shadow/reproduce/same_fault.h"

namespace clshadow {
namespace {

// A reader takes in so much at a glance, and the finer passes are slow.
constexpr size_t kShortEnough = 15;

class Reducer {
 public:
  Reducer(SameFault& fault, Subject start, Clock::time_point deadline,
          const std::function<bool()>& is_interrupted)
      : fault_(fault),
        best_(start),
        trusted_(std::move(start)),
        deadline_(deadline),
        is_interrupted_(is_interrupted) {}

  Subject run() {
    pass("the range", [&] { cut_range(); });
    pass("unused code", [&] { clean_up(); });
    for (std::string before; before != source() && may_go_on();) {
      before = source();
      pass("statements", [&] { delete_pieces(); });
      pass("conditionals", [&] { resolve_conditionals(); });
      if (before == source() || lines() <= kShortEnough)
        pass("branches and expressions", [&] { simplify(); });
    }
    pass("the arguments", [&] { cut_arguments(); });
    return trusted_;
  }

  [[nodiscard]] bool may_go_on() const { return Clock::now() < deadline_ && !is_interrupted_(); }

 private:
  [[nodiscard]] const Launch& launch() const { return best_.launch(); }
  [[nodiscard]] std::string source() const { return merged_unit(*launch().program).source; }
  [[nodiscard]] size_t lines() const { return line_count(*launch().program); }

  // The full check is slow, so it comes once after a pass. Should that fail, the pass is done again
  // with it after every step.
  void pass(const char* name, const std::function<void()>& steps) {
    name_ = name;
    for (const bool is_careful : {false, true}) {
      is_careful_ = is_careful;
      has_changed_ = false;
      steps();
      try_source(tidied(source()));
      if (!has_changed_) return;
      if (is_careful || fault_.full_check(best_)) break;
      best_ = trusted_;
      tried_.clear();
    }
    trusted_ = best_;
    tell();
  }

  void tell() {
    last_told_ = Clock::now();
    log_info(cat("reducing ", name_, ": ", counted(lines(), "line"), ", ",
                 counted(launch().arguments.size(), "argument"), " and ",
                 counted(volume(launch().range.global), "work-item"), " after ", tries_, " tries"));
  }

  bool try_launch(const Launch& candidate) {
    std::string key = cat(candidate.program->digest, encode(candidate.range), candidate.bytes());
    if (!may_go_on() || !tried_.insert(std::move(key)).second) return false;
    ++tries_;
    if (since(last_told_) > Seconds(10)) tell();
    std::optional<Subject> subject = fault_.quick_check(candidate);
    if (!subject || (is_careful_ && !fault_.full_check(*subject))) return false;
    best_ = std::move(*subject);
    return has_changed_ = true;
  }

  bool try_unit(Unit unit) {
    const Unit now = merged_unit(*launch().program);
    return (unit.source != now.source || unit.options != now.options) &&
           try_launch(best_.with(program_of(std::move(unit))));
  }
  bool try_source(std::string text) {
    return try_unit({std::move(text), launch().program->units[0].options});
  }

  void cut_range() {
    for (size_t d = 3; d-- > 0;)
      while (std::ranges::any_of(smaller_ranges(launch(), d),
                                 [&](const Launch& smaller) { return try_launch(smaller); })) {
      }
  }

  void clean_up() {
    try_source(without_comments(source()));
    try_source(without_unused(source(), launch().kernel));
    if (const Syntax* expanded = best_.model->expanded(); expanded && contains(source(), "#"))
      try_unit({tidied(without_unused(expanded->source, launch().kernel)),
                without_macro_options(launch().program->units[0].options)});
    try_unit({source(), ""});
  }

  // From the end, so that uses go before what they use and the other pieces stay in place.
  void delete_pieces() {
    for (int depth = 0; !pieces_at(source(), depth).empty(); ++depth) {
      for (size_t run = pieces_at(source(), depth).size(); run > 0 && may_go_on(); run /= 2) {
        const std::vector<Piece> pieces = pieces_at(source(), depth);
        for (size_t end = pieces.size(); end > 0; end -= std::min(end, run))
          try_source(without(source(), std::span(pieces).first(end).last(std::min(end, run))));
        try_source(without_unused(source(), launch().kernel));
      }
    }
  }

  // For a fault that does not survive the preprocessor.
  void resolve_conditionals() {
    for (size_t nth = 0; may_go_on();) {
      const std::vector<std::string> sources = with_one_branch(source(), nth);
      if (sources.empty()) break;
      if (std::ranges::none_of(sources,
                               [&](const std::string& one) { return try_source(tidied(one)); }))
        ++nth;
    }
  }

  void simplify() {
    for (size_t from = 0; may_go_on();) {
      const std::string text = source();
      const std::vector<Edit> edits = simplifications(best_, from, lines() > kShortEnough);
      const auto taken = std::ranges::find_if(edits, [&](const Edit& edit) {
        return try_source(std::string(text).replace(edit.offset, edit.erase, edit.text));
      });
      if (taken == edits.end()) break;
      from = taken->offset;
    }
    try_source(without_unused(source(), launch().kernel));
  }

  void cut_arguments() {
    for (size_t i = launch().arguments.size(); i-- > 0;)
      if (const std::optional<Launch> fewer = without_argument(best_, i)) try_launch(*fewer);
    cut_range();
    for (size_t i = 0; i < launch().allocations.size(); ++i)
      for (std::optional<Launch> less; (less = with_half_of(launch(), i)) && try_launch(*less);) {
      }
  }

  SameFault& fault_;
  Subject best_;
  // The last that passed the full check.
  Subject trusted_;
  const Clock::time_point deadline_;
  const std::function<bool()>& is_interrupted_;
  std::unordered_set<std::string> tried_;
  const char* name_ = "";
  uint64_t tries_ = 0;
  Clock::time_point last_told_ = Clock::now();
  bool is_careful_ = false;
  bool has_changed_ = false;
};

}  // namespace

size_t line_count(const Program& program) {
  return split(trim(merged_unit(program).source), '\n').size();
}

Reduction reduce(const Capture& capture, const Settings& settings,
                 const std::function<bool()>& is_interrupted) {
  const Clock::time_point deadline = from_now(settings.reduce_time);
  Drivers drivers(settings, Drivers::Launches::captured);
  SameFault fault(drivers, settings);
  auto start = fault.learn(capture);
  if (const auto* reason = std::get_if<std::string>(&start)) return {{}, *reason};
  Reducer reducer(fault, std::get<Subject>(std::move(start)), deadline, is_interrupted);
  Capture reduced = reducer.run().capture;
  reduced.process = capture.process;
  return {std::move(reduced), is_interrupted()      ? "it was interrupted"
                              : reducer.may_go_on() ? ""
                                                    : "`reduce_time` ran out"};
}

}  // namespace clshadow
