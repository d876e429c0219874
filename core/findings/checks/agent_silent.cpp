// agent-silent: a node's agent has stopped reporting.

#include "core/findings/check.h"

namespace allot {

void checkAgentSilent(const CheckInput& input, CheckOutput& output) {
  for (const auto& [node, observation] : input.snapshot.observations) {
    if (!observation->staleAt(input.snapshot.time)) continue;
    const std::string lastReport = formatTime(floorTo(observation->seen(), 1s));
    output.findings.push_back(
        {.type = "agent-silent",
         .severity = Severity::Warning,
         .subject = nodeSubject(node),
         .message = "Its agent has not reported since " + lastReport,
         .advice =
             "Check that allot-agent runs there and reaches this aggregator. It sends what it has kept once it does.",
         .evidence = {{"lastReport", lastReport}},
         .observed = input.snapshot.time,
         .timeout = 15s});
  }
}

}  // namespace allot
