#include <algorithm>
#include <array>
#include <thread>

#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

using enum Column::Kind;

constexpr CsvLayout kKillCsv{
    "time kind node cgroup namespace pod container process pid processes cause scope limit inferred message"};

std::string victimOf(const json::Value& it) {
  if (!it["pod"]) return it["cgroup"] ? it["cgroup"].string() : "-";
  return it["namespace"].string() + "/" + it["pod"].string() + (it["container"] ? "/" + it["container"].string() : "");
}

std::string causeText(const json::Value& kill) {
  if (kill["kind"].text() != "oom-kill") return kill["kind"].string();
  const std::string doubt = kill["inferred"].boolean() ? "?" : "";
  const std::string_view scope = kill["scope"].text();
  if (scope == "node") return "node's memory" + doubt;
  const std::string limit = kill["limit"] ? " " + amountCell(kMemory, kill["limit"]).text : "";
  return (scope == "own" ? "own limit" : "parent limit") + limit + doubt;
}

std::vector<Cell> killRow(const json::Value& kill) {
  Cell process = textCell(kill["process"]);
  if (kill["processes"].integer() > 1) process.text += fmt::format(" +{}", *kill["processes"].integer() - 1);
  return {shortTime(kill["time"]),
          textCell(kill["node"]),
          victimOf(kill),
          process,
          {causeText(kill), kill["cause"].text() == "node" ? Tone::Bad : Tone::Warning}};
}

std::string sparkline(const std::vector<json::Value>& samples, double top) {
  constexpr std::array kLevels{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  for (const auto& sample : samples) top = std::max(top, *sample["used"].number());
  std::string line;
  for (const auto& sample : samples)
    line += kLevels.at(static_cast<size_t>(7.99 * *sample["used"].number() / std::max(top, 1.0)));
  return line;
}

/// What the flight recorder kept: the victim's last minute, and the node's largest users.
std::string recordingOf(const json::Value& kill, const Terminal& terminal) {
  std::string text;
  if (kill["message"]) text += wrap(kill["message"].text(), "  ", terminal);
  if (const auto samples = kill["memory"].items(); !samples.empty()) {
    text += fmt::format("  last {}s: {} {} {}\n", samples.size(), amountCell(kMemory, samples.front()["used"]).text,
                        sparkline(samples, kill["limit"].number().value_or(0)),
                        amountCell(kMemory, samples.back()["used"]).text);
  }
  std::vector<std::string> largest;
  for (const auto& user : kill["largest"].items())
    largest.push_back(victimOf(user) + "=" + amountCell(kMemory, user["used"]).text);
  return largest.empty() ? text : text + wrap("largest: " + join(largest, ", "), "  ", terminal);
}

/// A kill on a line of its own, for output that can't wait to know the widths of its columns.
std::string lineOf(const json::Value& kill, bool details, const Terminal& terminal) {
  std::vector<std::string> parts;
  for (const Cell& cell : killRow(kill)) parts.push_back(paint(cell, terminal));
  return join(parts, "  ") + "\n" + (details ? recordingOf(kill, terminal) : "");
}

std::string killTable(const json::Value& items, bool details, const Terminal& terminal) {
  Table table{{{"TIME (UTC)"}, {"NODE", Name}, {"VICTIM", Name}, {"PROCESS", Name}, {"CAUSE"}}};
  std::string text;
  for (const auto& kill : items.items()) {
    if (details) text += lineOf(kill, true, terminal);
    table.rows.push_back(killRow(kill));
    if (kill["inferred"].boolean())
      table.notes.emplace_back("? The likeliest cause: the kernel's log did not state it.");
  }
  return details ? text : render(table, terminal);
}

/// Prints each kill that comes after those in `listed` once, and reconnects if the aggregator restarts. As JSON, each
/// kill is an object on its own line.
[[noreturn]] void follow(Command& command, Source& source, const std::string& listed, bool details) {
  json::Parser parser;
  const auto showKill = [&](const json::Value& kill) {
    switch (command.options.output) {
      case Output::Json:
        return print(kill.dump() + "\n");
      case Output::Csv:
        return print(csvRows(kKillCsv, kill));
      case Output::Table:
        return print(lineOf(kill, details, Terminal::detect()));
    }
  };
  const json::Value answer = parser.parse(listed);
  if (command.options.output == Output::Json) std::ranges::for_each(answer["items"].items(), showKill);
  command.query.erase("limit");
  command.query.erase("continue");
  command.query["after"] = answer["cursor"].scalar();
  for (bool warned = false;; std::this_thread::sleep_for(1s)) {
    try {
      std::string id;
      source.stream({.target = command.target("/api/v1/ooms/stream")}, [&](std::string_view line) {
        warned = false;
        if (line.starts_with("id: ")) id = line.substr(4);
        if (!line.starts_with("data: ")) return true;
        showKill(parser.parse(line.substr(6)));
        command.query["after"] = id;
        return true;
      });
    } catch (const Error& error) {
      if (error.fault() != Fault::Unreachable) throw;
      if (!std::exchange(warned, true)) fmt::print(stderr, "warning: {}; trying again\n", printable(error.what()));
    }
  }
}

}  // namespace

void addOoms(Commands& commands) {
  Command& command = commands.add("ooms", "OOM kills, evictions and systemd-oomd kills", {"oom"});
  for (const std::string name : {"node", "workload", "pod", "container"})
    command.parameter("--" + name, name, "Only in this " + name);
  command.parameter("--kind", "kind", "oom-kill, eviction or systemd-oomd");
  command.parameter("--cause", "cause", "limit or node");
  command.addRange();
  command.addAt();
  command.parameter("--limit", "limit", "The newest so many [1000]");
  command.parameter("--continue", "continue", "Go on to older ones");
  const bool& details = command.toggle("-d,--details", "With each victim's last minute, and the node's largest users");
  const bool& watching = command.toggle("-w,--watch", "Go on to print each new kill");
  command.run = [&] {
    if (watching && (command.isPast() || command.query.contains("workload")))
      refuse("--watch goes with neither --at nor --workload");
    Source source(command.options, watching || command.isPast() || command.query.contains("workload"));
    const std::string body = source.send({.target = command.target("/api/v1/ooms")});
    const auto text = [&](const json::Value& items, const Terminal& terminal) {
      return killTable(items, details, terminal);
    };
    if (!watching || command.options.output != Output::Json)
      show(body, {text, kKillCsv, "No kills."}, command.options.output);
    if (watching) follow(command, source, body, details);
    return kExitYes;
  };
}

}  // namespace allot::cli
