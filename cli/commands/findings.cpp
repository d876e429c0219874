#include <algorithm>

#include "aggregator/cluster/files/folders.h"
#include "cli/commands/command.h"
#include "cli/contexts/show.h"
#include "core/findings/checks/list.h"
#include "core/findings/finding.h"
#include "core/model/notice_codes.h"
#include "shared/base/spelling.h"

namespace allot::cli {
namespace {

Tone toneOf(Severity severity) {
  if (severity == Severity::Critical) return Tone::Bad;
  return severity == Severity::Warning ? Tone::Warning : Tone::Dim;
}

/// It is printed on its own line, with its message and who has accepted it.
std::string findingText(const json::Value& it, const Terminal& terminal) {
  const Tone tone = toneOf(parseSeverity(it["severity"].text()));
  std::string text = fmt::format("{}  {}  {}", paint({it["severity"].text(), tone}, terminal),
                                 paint({it["type"].text(), Tone::Bold}, terminal), printable(it["object"].text()));
  if (it["closed"]) text += fmt::format("  ({} to {} UTC)", shortTime(it["opened"]), shortTime(it["closed"]));
  text += "\n" + wrap(it["message"].text(), "  ", terminal);
  const json::Value accepted = it["accepted"];
  if (!accepted) return text;
  return text + wrap(fmt::format("Accepted by {}{}{}", accepted["by"].text(),
                                 accepted["until"] ? " until " + shortTime(accepted["until"]) : "",
                                 accepted["reason"] ? ": " + accepted["reason"].string() : ""),
                     "  ", terminal);
}

/// When consecutive findings have the same advice, it is printed once, after the last of them. With `folds`, a long run
/// of one type shows only its first.
std::string findingList(const json::Value& items, bool folds, const Terminal& terminal) {
  constexpr ptrdiff_t kLongestUnfolded = 3, kShownOfFolded = 2;
  const std::vector<json::Value> all = items.items();
  const auto kindOf = [](const json::Value& it) { return std::pair(it["severity"].text(), it["type"].text()); };
  std::string text;
  for (auto run = all.begin(); run != all.end();) {
    const auto end = std::find_if(run, all.end(), [&](const json::Value& it) { return kindOf(it) != kindOf(*run); });
    const auto shownEnd = folds && end - run > kLongestUnfolded ? run + kShownOfFolded : end;
    for (auto it = run; it != shownEnd; ++it) {
      text += findingText(*it, terminal);
      const bool isFolded = it + 1 == shownEnd && shownEnd != end;
      if (!isFolded && it + 1 != all.end() && it[1]["advice"].text() == (*it)["advice"].text()) continue;
      text += wrap("Advice: " + (*it)["advice"].string(), "  ", terminal);
      if (isFolded)
        text +=
            printable(fmt::format("  And {} more: --type {} lists them.", end - shownEnd, (*it)["type"].text())) + "\n";
      if ((isFolded ? end : it + 1) != all.end()) text += "\n";
    }
    run = end;
  }
  return text;
}

std::string footnoteOnAccepted(const json::Value& answer, const Terminal& /*terminal*/) {
  const int64_t accepted = answer["accepted"].integer().value_or(0);
  if (accepted == 0) return "";
  return fmt::format("{}{} accepted: --state accepted lists {}.\n", answer["items"].items().empty() ? "" : "\n",
                     counted(accepted, "finding") + (accepted == 1 ? " is" : " are"), accepted == 1 ? "it" : "them");
}

/// Whether the notice says that a finding could be missing from the answer.
bool hidesFindings(const json::Value& given) {
  const std::string_view code = given["code"].text();
  if (code == notice::kObjectLeftOut.name) {
    const std::string_view object = given["object"].text();
    return object.starts_with("Pod/") || object.starts_with("Node/");
  }
  constexpr NoticeCode kGaps[] = {notice::kChecksSkipped, notice::kInputIncomplete, notice::kUnknownKind,
                                  notice::kOutOfDate};
  return std::ranges::count(kGaps, code, &NoticeCode::name) > 0;
}

ExitCode exitCodeFor(const std::string& body, Severity minSeverity) {
  json::Parser parser;
  const json::Value answer = parser.parse(body);
  for (const json::Value& finding : answer["items"].items()) {
    if (!finding["closed"] && !finding["accepted"] && parseSeverity(finding["severity"].text()) >= minSeverity)
      return kExitNo;
  }
  if (std::ranges::none_of(answer["notices"].items(), hidesFindings)) return kExitYes;
  fmt::print(stderr, "Not everything could be checked, so the verdict is unknown.\n");
  return kExitCantTell;
}

/// The route checks this too, but an older aggregator would only find nothing.
void checkFindingTypes(const std::vector<std::string>& given) {
  const std::vector<std::string> known = namesOfFindingTypes();
  for (const std::string& type : given) {
    if (!type.empty()) within("--type", [&] { requireOneOf(type, known); });
  }
}

/// --fail-on looks only at what is listed, so other flags can hide from it what it is meant to catch.
void checkFiltersAllowFailing(const http::Query& query, Severity failOn) {
  if (const std::string* state = lookup(query, "state");
      state != nullptr && (*state == "closed" || *state == "accepted"))
    refuse("--fail-on looks at open findings, and --state {} lists none", *state);
  const std::string* listed = lookup(query, "severity");
  if (listed != nullptr && !listed->empty() && within("--severity", [&] { return parseSeverity(*listed); }) > failOn)
    refuse("--severity {} hides findings that --fail-on {} is to fail on", *listed, nameOf(failOn));
}

}  // namespace

void addFindings(Commands& commands) {
  Command& command = commands.add("findings", "What is wrong or about to be, with evidence and advice");
  command.repeatedParameter("--node", "node", "Only on this node");
  const auto& types = command.repeatedParameter("--type", "type", "Only this type, such as drift");
  command.parameter("--severity", "severity", "At least this: info, warning or critical");
  command.parameter("--state", "state", "open, accepted, closed or all [open]");
  command.parameter("--workload", "workload", "Only this workload's: KIND/NAME or NAME");
  command.addRange();
  const auto failOn = std::make_shared<std::optional<Severity>>();
  const auto setFailOn = [failOn](const std::string& name) {
    requireOneOf(nonEmpty(name), {"info", "warning", "critical"});
    *failOn = parseSeverity(name);
  };
  command.flags.parsed("--fail-on", setFailOn, "Exit 1 where a listed, open finding is at least this severe");
  command.addAt();
  command.run = [&command, &types, failOn] {
    const std::optional<Severity> minSeverity = *failOn;
    checkFindingTypes(types);
    if (minSeverity) {
      checkFiltersAllowFailing(command.query, *minSeverity);
    } else {
      refuseEmptyFolders(expandFolders(command.options.files));
    }
    const std::string* state = lookup(command.query, "state");
    const bool isDefaultList = state == nullptr || *state == "open";
    const bool folds = isDefaultList && types.empty() && !minSeverity;  // A failed check must name all that failed it.
    View view{
        [folds](const json::Value& items, const Terminal& terminal) { return findingList(items, folds, terminal); },
        {"type severity object container message advice opened closed"},
        "No findings."};
    if (isDefaultList) view.footer = footnoteOnAccepted;
    const auto question = [&](Source& source) { return source.send({.target = command.target("/api/v1/findings")}); };
    const auto judge = [&](const std::string& body) {
      return minSeverity ? exitCodeFor(body, *minSeverity) : kExitYes;
    };
    if (command.options.namesContexts()) return showContexts(command.options, command.isPast(), question, view, judge);
    Source source(command.options, command.isPast());
    const std::string body = question(source);
    show(body, view, command.options.output);
    return judge(body);
  };
}

}  // namespace allot::cli
