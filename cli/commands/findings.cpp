#include "cli/commands/command.h"
#include "core/findings/finding.h"
#include "core/model/notice_codes.h"

namespace allot::cli {
namespace {

Tone toneOf(Severity severity) {
  if (severity == Severity::Critical) return Tone::Bad;
  return severity == Severity::Warning ? Tone::Warning : Tone::Dim;
}

/// When consecutive findings have the same advice, it is printed once, after the last of them.
std::string findingList(const json::Value& items, const Terminal& terminal) {
  const auto findings = items.items();
  std::string text;
  for (size_t i = 0; i < findings.size(); ++i) {
    const json::Value& it = findings[i];
    const Tone tone = toneOf(parseSeverity(it["severity"].text()));
    text += fmt::format("{}  {}  {}", paint({it["severity"].text(), tone}, terminal),
                        paint({it["type"].text(), Tone::Bold}, terminal), printable(it["object"].text()));
    if (it["closed"]) text += fmt::format("  ({} to {} UTC)", shortTime(it["opened"]), shortTime(it["closed"]));
    text += "\n" + wrap(it["message"].text(), "  ", terminal);
    const bool last = i + 1 == findings.size();
    if (last || findings[i + 1]["advice"].text() != it["advice"].text())
      text += wrap("Advice: " + it["advice"].string(), "  ", terminal) + (last ? "" : "\n");
  }
  return text;
}

ExitCode exitCodeFor(const std::string& body, Severity minSeverity) {
  json::Parser parser;
  const json::Value answer = parser.parse(body);
  for (const json::Value& finding : answer["items"].items()) {
    if (!finding["closed"] && parseSeverity(finding["severity"].text()) >= minSeverity) return kExitNo;
  }
  for (const json::Value& notice : answer["notices"].items()) {
    if (notice["code"].text() == notice::kChecksSkipped.name) return kExitCantTell;
  }
  return kExitYes;
}

}  // namespace

void addFindings(Commands& commands) {
  Command& command = commands.add("findings", "What is wrong or about to be, with evidence and advice");
  command.parameter("--node", "node", "Only on this node");
  command.parameter("--type", "type", "Only this type, such as drift");
  command.parameter("--severity", "severity", "At least this: info, warning or critical");
  command.parameter("--state", "state", "open, closed or all [open]");
  command.addRange();
  const std::string& failOn = command.text("--fail-on", "Exit 1 where a listed, open finding is at least this severe");
  command.addAt();
  command.run = [&] {
    const auto minSeverity =
        failOn.empty() ? std::nullopt : std::optional(within("--fail-on", [&] { return parseSeverity(failOn); }));
    const std::string body =
        Source(command.options, command.isPast()).send({.target = command.target("/api/v1/findings")});
    show(body, {findingList, {"type severity object container message advice opened closed"}, "No findings."},
         command.options.output);
    return minSeverity ? exitCodeFor(body, *minSeverity) : kExitYes;
  };
}

}  // namespace allot::cli
