// invalid-object: one of Allot's own objects has a spec that can't be used.

#include "core/findings/check.h"
#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"
#include "core/model/kinds/schedule.h"
#include "core/model/kinds/sizing_policy.h"

namespace allot {

void checkInvalidObject(const CheckInput& input, CheckOutput& output) {
  for (const std::string_view kind : {Policy::kKind, Domain::kKind, Schedule::kKind, SizingPolicy::kKind}) {
    // A role that was written for an earlier release doesn't grant this kind, which must not stop the whole check.
    if (kind != SizingPolicy::kKind) output.dependsOn(input.snapshot, kind);
    for (const ObjectPtr& object : input.snapshot.kindNamed(kind).invalid) {
      output.findings.push_back({.type = "invalid-object",
                                 .severity = Severity::Warning,
                                 .subject = subjectOf(object->meta),
                                 .message = object->error,
                                 .advice = "It has no effect until that is put right."});
    }
  }
}

}  // namespace allot
