#include "cli/commands/command.h"

namespace allot::cli {

void addNotify(Commands& commands) {
  Command& parent = commands.add("notify", "Check the aggregator's notifications");
  Command& command = commands.add("test", "Have the aggregator send a sample to each of its receivers", {}, &parent);
  command.run = [&command] {
    const std::string body = Source(command.options, true).send({"POST", "/api/v1/notifications/test"});
    const auto text = [](const json::Value& items, const Terminal& /*terminal*/) {
      std::string lines;
      for (const json::Value& it : items.items())
        lines +=
            printable(fmt::format("{}: {}", it["receiver"].text(), it["failure"] ? it["failure"].text() : "sent")) +
            "\n";
      return lines;
    };
    show(body, {text, {"receiver failure"}}, command.options.output);
    json::Parser parser;
    const auto hasFailed = [](const json::Value& it) { return static_cast<bool>(it["failure"]); };
    return std::ranges::any_of(parser.parse(body)["items"].items(), hasFailed) ? kExitNo : kExitYes;
  };
}

}  // namespace allot::cli
