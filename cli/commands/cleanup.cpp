#include "cli/setup/cleanup.h"

#include <algorithm>

#include "aggregator/api/messages/answer.h"
#include "cli/commands/command.h"

namespace allot::cli {
namespace {

std::string describeTrace(const json::Value& trace, bool dryRun) {
  const std::string what =
      fmt::format("{} {} of {}", trace["kind"].text(), trace["name"].text(), trace["object"].text());
  if (trace["problem"]) return fmt::format("Left {}: {}", what, trace["problem"].text());
  return (dryRun ? "Would remove " : "Removed ") + what;
}

}  // namespace

void addCleanup(Commands& commands) {
  Command& command =
      commands.add("cleanup", "After an uninstall: remove Allot's webhook, gates, resizes and extended resources");
  const bool& keepResources = command.toggle("--keep-resources", "Leave the extended resources on the nodes");
  const bool& force = command.toggle("--force", "Also remove an extended resource that pods request");
  const bool& dryRun = command.toggle("--dry-run", "Only show what would be removed");
  command.run = [&] {
    if (!command.options.ns.empty()) refuse("--namespace: cleanup is for a whole cluster; `allot release` takes one");
    Notices notices;
    const auto traces = cleanUp(command.cluster(), {keepResources, force, dryRun}, notices);
    const auto text = [&](const json::Value& items, const Terminal& /*terminal*/) {
      std::string lines;
      for (const auto& trace : items.items()) lines += printable(describeTrace(trace, dryRun)) + "\n";
      return lines;
    };
    show(api::answerText(api::eachOf(traces), notices),
         {text, {"kind object name problem"}, "There is nothing to remove."}, command.options.output);
    return std::ranges::all_of(traces, [](const Trace& trace) { return trace.problem.empty(); }) ? kExitYes : kExitNo;
  };
}

}  // namespace allot::cli
