#include "cli/commands/command.h"

namespace allot::cli {

void addRelease(Commands& commands) {
  Command& command =
      commands.add("release", "Lift Allot's scheduling gate from every pod; works without the aggregator");
  command.run = [&] {
    const auto text = [](const json::Value& items, const Terminal& /*terminal*/) {
      return fmt::format("Released {}.\n", counted(std::ssize(items.items()), "pod"));
    };
    show(Source(command.options, false).send({"POST", command.target("/api/v1/release")}),
         {text, {"namespace name"}, "No pod has Allot's gate."}, command.options.output);
    return kExitYes;
  };
}

}  // namespace allot::cli
