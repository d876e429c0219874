#include "cli/commands/command.h"

namespace allot::cli {

static std::string resizeList(const json::Value& items, const Terminal& terminal) {
  std::string text;
  for (const auto& it : items.items()) {
    const std::string_view action = it["action"].text();
    const bool isRoutine = action == "admit" || action == "resize" || action == "restore";
    text += fmt::format("{}  {}  {}\n", shortTime(it["time"]),
                        paint({action, isRoutine ? Tone::Good : Tone::Warning}, terminal),
                        printable(it["namespace"].string() + "/" + it["pod"].string()));
    if (!it["change"].text().empty()) text += wrap(it["change"].text(), "  ", terminal);
    text += wrap("because " + it["evidence"].string(), "  ", terminal);
  }
  return text;
}

void addResizes(Commands& commands) {
  Command& command = commands.add("resizes", "What the sizing controller did to each pod, and why");
  command.parameter("NAME,--workload", "workload", "Only this workload's: KIND/NAME or NAME");
  command.parameter("--pod", "pod", "Only this pod's");
  command.addRange();
  command.parameter("--limit", "limit", "The newest so many [1000]");
  command.serve("/api/v1/resizes", Command::Scope::Aggregator,
                {resizeList, {"time action namespace pod workload node policy change evidence"}, "No resizes."});
}

}  // namespace allot::cli
