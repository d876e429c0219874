// history-damaged: a part of the aggregator's history file can't be read.

#include "core/findings/check.h"
#include "core/model/notice_codes.h"

namespace allot {

void checkHistoryDamaged(const CheckInput& input, CheckOutput& output) {
  for (const Notice& standing : input.snapshot.notices) {
    if (standing.code != notice::kHistoryDamaged) continue;
    output.findings.push_back({.type = "history-damaged",
                               .severity = Severity::Critical,
                               .subject = {.object = "Aggregator/history"},
                               .message = "The history file " + standing.detail,
                               .advice = "Check the disk too. The live views are not affected."});
  }
}

}  // namespace allot
