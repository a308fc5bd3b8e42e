// Runs the kernel on the shadow with every access and barrier logged, and reads the log.

#include "shadow/diagnose/kernel/sweep.h"
#include "shadow/diagnose/kernel/trace_reader.h"
#include "shadow/model/text.h"

namespace clshadow {

void trace_accesses(Inquiry& inquiry) {
  constexpr uint32_t kRecords = 1 << 21;
  const Subject& subject = inquiry.subject;
  const AuditPrograms* audit = subject.model->audit();
  if (!audit) return;
  TraceReader reader(inquiry, audit->sites);
  Outcome last;
  bool truncated = false;
  const uint64_t covered =
      sweep(inquiry.groups(), {}, inquiry.runner.settings.audit_time, [&](const Box& box) {
        ControlHeader header;
        Launch launch = subject.in_groups(audit->traced);
        restrict_to(box, header, launch.range);
        const ControlBlock control(launch, header, kRecords);
        last = inquiry.runner.on_serial_shadow(subject, launch, control).outcome;
        if (last.completed() && control.lost_records(launch.range))
          last = {.status = Outcome::Status::failed,
                  .detail = "it does not run work-items one by one"};
        else
          reader.read(control.trace(), !last.completed());
        truncated = truncated || (control.load() >= 1 && volume(box.count) == 1);
        return last.completed() ? std::optional(control.load()) : std::nullopt;
      });
  reader.conclude();

  Evidence& evidence = inquiry.evidence;
  inquiry.traced_everything = covered == volume(inquiry.groups()) && !truncated;
  evidence.groups_audited = covered;
  evidence.kernel_audited = covered > 0 && last.completed();
  if (covered > 0)
    evidence.facts.push_back(cat("Accesses were traced in ", covered, " of ",
                                 counted(volume(inquiry.groups()), "work-group"),
                                 truncated ? ", though not to their end." : "."));
  if (!last.completed() && evidence.faults.empty())
    evidence.facts.push_back(
        cat("The kernel could not be traced to its end: the shadow ", describe(last), '.'));
}

}  // namespace clshadow
