#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

/// Such as "500m -> 120m", with a "+" if the container may need more than that.
Cell changeCell(std::string_view resource, const json::Value& sizing, std::string_view present,
                std::string_view advised) {
  const std::string now = sizing[present] ? amountCell(resource, sizing[present]).text : "none";
  if (!sizing[advised]) return {now, Tone::Dim};
  const bool more = sizing[present] && sizing[advised].integer() > sizing[present].integer();
  return {fmt::format("{} -> {}{}", now, amountCell(resource, sizing[advised]).text,
                      sizing["lowerBound"].boolean() ? "+" : ""),
          more ? Tone::Warning : Tone::Plain};
}

std::string nameOf(const json::Value& item) { return lowercase(item["kind"].text()) + "/" + item["workload"].string(); }

std::string recommendationTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NAMESPACE", Name},
               {"WORKLOAD", Name},
               {"CONTAINER", Name},
               {"PODS", Number},
               {"CPU REQUEST"},
               {"LIMIT"},
               {"FREES", Number},
               {"MEMORY REQUEST"},
               {"LIMIT"},
               {"FREES", Number}}};
  std::string notes;
  for (const auto& item : items.items()) {
    std::vector<Cell> row{textCell(item["namespace"]), nameOf(item), textCell(item["container"]),
                          textCell(item["pods"])};
    for (const auto resource : {kCpu, kMemory}) {
      const json::Value sizing = item["resources"][resource];
      row.insert(row.end(),
                 {changeCell(resource, sizing, "request", "recommendedRequest"),
                  changeCell(resource, sizing, "limit", "recommendedLimit"), amountCell(resource, sizing["freed"])});
      if (sizing["lowerBound"].boolean() && sizing["recommendedLimit"])
        table.notes.emplace_back("+ A limit cut its use short, so it may need more.");
    }
    table.rows.push_back(std::move(row));
    for (const auto& note : item["notes"].strings())
      notes += wrap(fmt::format("{} {}: {}.", nameOf(item), item["container"].text(), note), "", terminal);
  }
  return render(table, terminal) + (notes.empty() ? "" : "\n" + notes);
}

std::string total(const json::Value& answer, const Terminal& terminal) {
  std::vector<std::string> parts;
  for (const auto resource : {kCpu, kMemory}) {
    const int64_t freed = answer["freed"][resource].integer().value_or(0);
    if (freed != 0)
      parts.push_back(fmt::format("{} {} of {}", freed > 0 ? "free" : "take",
                                  display(resource, Amount(std::abs(freed))), resource == kCpu ? "CPU" : "memory"));
  }
  if (parts.empty()) return "";
  const std::string sentence =
      fmt::format("Together these would {}. --patch prints the commands.", join(parts, " and "));
  return "\n" + wrap(sentence, "", terminal);
}

std::string shellQuoted(std::string_view text) {
  const bool plain = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-./") == std::string_view::npos;
  std::string quoted;
  for (const char c : printable(text)) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return plain ? quoted : "'" + quoted + "'";
}

std::string patchCommands(const json::Value& items) {
  std::string text;
  for (const auto& item : items.items()) {
    if (!item["patch"]) {
      std::string line =
          fmt::format("# No patch for {} {} {}", item["namespace"].text(), nameOf(item), item["container"].text());
      for (const auto& note : item["notes"].strings()) line += "; " + note;
      text += printable(line) + "\n";
      continue;
    }
    text += fmt::format("kubectl patch -n {} {}{} -p {}\n", shellQuoted(item["namespace"].text()),
                        shellQuoted(nameOf(item)), item["kind"].text() == "Pod" ? " --subresource resize" : "",
                        shellQuoted(item["patch"].dump()));
  }
  return text;
}

}  // namespace

void addRecommend(Commands& commands) {
  Command& command =
      commands.add("recommend", "Requests and limits for each workload's containers, from their history");
  command.parameter("NAME,--workload", "workload", "Only this one: KIND/NAME or NAME");
  command.addSelector("workloads that have pods");
  command.parameter("--node", "node", "Only workloads with a pod on this node");
  command.parameter("--window", "window", "How far back to look [7d]");
  command.parameter("--min-history", "minHistory", "With less history than this, recommend nothing [24h]");
  command.parameter("--limit", "limit", "At most so many workloads [500]");
  command.parameter("--continue", "continue", "Go on from the page before");
  const bool& patch = command.toggle("--patch", "Print the kubectl commands that would apply them; changes nothing");
  command.serve(
      "/api/v1/recommendations", Command::Scope::Aggregator,
      {[&](const json::Value& items, const Terminal& terminal) {
         return patch ? patchCommands(items) : recommendationTable(items, terminal);
       },
       {"namespace kind workload container pods state observedSeconds", "resources",
        "request limit recommendedRequest recommendedLimit p95 peak lowerBound freed"},
       "No workloads.",
       [&](const json::Value& answer, const Terminal& terminal) { return patch ? "" : total(answer, terminal); }});
}

}  // namespace allot::cli
