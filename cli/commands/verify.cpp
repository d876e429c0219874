#include "aggregator/store/maintenance/verify.h"

#include "aggregator/api/messages/answer.h"
#include "cli/commands/command.h"

namespace allot::cli {
namespace {

struct Verification {
  std::string file;
  std::vector<std::string> problems;
  std::string salvagedTo;
  std::vector<history::SalvagedTable> tables;
};

void writeVerification(json::Writer& out, const Verification& result) {
  out.field("file", result.file);
  out.field("damaged", !result.problems.empty());
  out.field("problems", result.problems);
  out.fieldOrNull("salvagedTo", result.salvagedTo);
  out.key("tables").array([&] {
    for (const history::SalvagedTable& table : result.tables) {
      out.object([&] {
        out.field("name", table.name);
        out.field("rows", table.rows);
        out.field("damagedRows", table.damagedRows);
        out.field("damagedParts", table.damagedParts);
      });
    }
  });
}

std::string describeVerification(const Verification& result) {
  std::string text = printable(result.file) + (result.problems.empty() ? " is whole.\n" : " is damaged:\n");
  for (const std::string& problem : result.problems) text += "  " + printable(problem) + "\n";
  if (result.salvagedTo.empty()) {
    return result.problems.empty() ? text : text + "To copy what is whole into a new file, add --salvage NEW-FILE.\n";
  }
  int64_t rows = 0;
  for (const history::SalvagedTable& table : result.tables) {
    rows += table.rows;
    if (table.damagedRows + table.damagedParts == 0) continue;
    text += fmt::format("The table {} has lost {} and {}.\n", printable(table.name),
                        counted(table.damagedRows, "damaged row"), counted(table.damagedParts, "unreadable part"));
  }
  return text + fmt::format("Wrote {} to {}. Restore it as you would a backup.\n", counted(rows, "row"),
                            printable(result.salvagedTo));
}

}  // namespace

void addVerify(Commands& commands) {
  Command& command = commands.add("verify", "Check a history file for damage, and salvage it into a new one");
  const std::string& path = command.text("FILE", "The history file, or a backup of it; it is not changed");
  const std::string& target = command.text("--salvage", "Copy all that is whole to this file, which must not exist");
  command.run = [&] {
    if (path.empty()) refuse("give the history file to check");
    if (!target.empty() && exists(target)) refuse("{} exists already", target);
    Verification result{path, history::verifyHistory(path), target};
    try {
      if (!target.empty()) result.tables = history::salvageHistory(path, target);
    } catch (const history::Damaged& damaged) {
      refuse("{}: the list of its tables is lost ({}), so it can't be salvaged: restore a backup", path,
             damaged.what());
    }
    const auto text = [&](const json::Value& /*items*/, const Terminal& /*terminal*/) {
      return describeVerification(result);
    };
    const auto item = [&](json::Writer& out) { out.object([&] { writeVerification(out, result); }); };
    show(api::answerText(item, {}), {text, {"file", "damaged"}}, command.options.output);
    return result.problems.empty() || !target.empty() ? kExitYes : kExitNo;
  };
}

}  // namespace allot::cli
