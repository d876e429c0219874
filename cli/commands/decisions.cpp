#include "cli/commands/command.h"

namespace allot::cli {

static std::string decisionList(const json::Value& items, const Terminal& terminal) {
  std::string text;
  for (const auto& it : items.items()) {
    const Cell action(it["action"].text(), it["action"].text() == "placed" ? Tone::Good : Tone::Warning);
    text += fmt::format("{}  {}  {}\n", shortTime(it["time"]), paint(action, terminal),
                        printable(it["namespace"].string() + "/" + it["pod"].string()));
    text += wrap(it["message"].text(), "  ", terminal);
  }
  return text;
}

void addDecisions(Commands& commands) {
  Command& command = commands.add("decisions", "What the placement controller did with each pod, and why");
  command.parameter("--pod", "pod", "Only this pod's");
  command.parameter("--policy", "policy", "Only this policy's");
  command.addRange();
  command.parameter("--limit", "limit", "The newest so many [1000]");
  command.serve("/api/v1/decisions", Command::Scope::Aggregator,
                {decisionList, {"time action namespace pod policy subset node message"}, "No decisions."});
}

}  // namespace allot::cli
