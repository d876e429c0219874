#include <algorithm>
#include <array>
#include <set>
#include <thread>

#include "cli/commands/command.h"
#include "cli/contexts/show.h"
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
  const json::Value above = kill["furthestAboveRequest"];
  const std::string culprit = above
                                  ? fmt::format("; {} was {} above its request", above["name"].text(),
                                                display(Bytes(*above["used"].integer() - *above["request"].integer())))
                                  : "";
  return {shortTime(kill["time"]),
          textCell(kill["node"]),
          victimOf(kill),
          process,
          {causeText(kill) + culprit, kill["cause"].text() == "node" ? Tone::Bad : Tone::Warning}};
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

/// Prints each new kill once. It reconnects if the aggregator restarts, or goes on with another replica.
class KillFollower {
 public:
  KillFollower(Command& command, Source& source, bool details)
      : command_(command), source_(source), details_(details) {}

  /// Follows the kills after those in `listed`. As JSON, each kill is an object on its own line, and so are those.
  /// With `after`, it shows none of those, and begins after that cursor, or now.
  [[noreturn]] void run(const std::string& listed, const std::string& after) {
    command_.query.erase("limit");
    command_.query.erase("continue");
    if (after.empty()) {
      startAfter(listed, command_.options.output == Output::Json);
    } else {
      cursor_ = after == "now" ? parser_.parse(listed)["cursor"].scalar() : after;
      replica_ = source_.replica();
    }
    for (;; std::this_thread::sleep_for(1s)) {
      try {
        if (source_.replica() != replica_) catchUp();
        readStream();
      } catch (const Error& error) {
        if (error.fault() != Fault::Unreachable) throw;
        if (!std::exchange(warned_, true)) fmt::print(stderr, "warning: {}; trying again\n", printable(error.what()));
      }
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// How late a kill may reach a replica.
  static constexpr Duration kLongestDelay = 5min;

  void startAfter(const std::string& listed, bool showsNew) {
    const json::Value answer = parser_.parse(listed);
    cursor_ = answer["cursor"].scalar();
    for (const json::Value& kill : answer["items"].items()) {
      if (remember(kill) && showsNew) showKill(kill);
    }
    replica_ = source_.replica();
  }

  /// One replica's cursor means nothing to another, so this asks by time for what it has missed.
  void catchUp() {
    http::Target recent = http::parseTarget(command_.target("/api/v1/ooms"));
    const Duration away = std::chrono::ceil<Duration>(Clock::now() - lastHeard_);
    recent.query["from"] = fmt::format("{}ms", (away + kLongestDelay).count());
    startAfter(source_.send({.target = http::makeTarget(recent.path, recent.query)}), true);
  }

  void readStream() {
    http::Target stream = http::parseTarget(command_.target("/api/v1/ooms/stream"));
    stream.query["after"] = cursor_;
    std::string id;
    source_.stream({.target = http::makeTarget(stream.path, stream.query)}, [&](std::string_view line) {
      warned_ = false;
      lastHeard_ = Clock::now();
      if (line.starts_with("id: ")) id = line.substr(4);
      if (!line.starts_with("data: ")) return true;
      const json::Value kill = parser_.parse(line.substr(6));
      cursor_ = id;
      if (remember(kill)) showKill(kill);
      return true;
    });
  }

  /// Returns whether the kill is new.
  bool remember(const json::Value& kill) { return seen_.emplace(kill["node"].text(), kill["id"].text()).second; }

  void showKill(const json::Value& kill) const {
    switch (command_.options.output) {
      case Output::Json:
        return print(fmt::format("{{\"cursor\":{},{}\n", parseInteger(cursor_).value_or(0), kill.dump().substr(1)));
      case Output::Csv:
        return print(csvRows(kKillCsv, kill));
      case Output::Table:
      case Output::Markdown:
      case Output::Script:
      case Output::Kustomize:
      case Output::Helm:
        return print(lineOf(kill, details_, Terminal::detect()));
    }
  }

  Command& command_;
  Source& source_;
  const bool details_;
  json::Parser parser_;
  std::string replica_;
  std::string cursor_;
  std::set<std::pair<std::string, std::string>> seen_;
  Clock::time_point lastHeard_ = Clock::now();
  bool warned_ = false;
};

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
  const std::string& given =
      command.text("--after", "With --watch, begin after this cursor, or now, and list no older kills");
  command.run = [&] {
    const std::string* from = lookup(command.query, "from");
    const std::string after = watching && from != nullptr && *from == "now" ? "now" : given;
    if (!after.empty() && (!watching || (after != "now" && parseInteger(after).value_or(-1) < 0)))
      refuse("--after goes with --watch, and takes a cursor or now");
    if (after == "now") command.query.erase("from");
    if (watching && (command.isPast() || command.query.contains("workload")))
      refuse("--watch goes with neither --at nor --workload");
    const bool needsAggregator = watching || command.isPast() || command.query.contains("workload");
    const auto question = [&](Source& source) { return source.send({.target = command.target("/api/v1/ooms")}); };
    const auto text = [&](const json::Value& items, const Terminal& terminal) {
      return killTable(items, details, terminal);
    };
    const View view{text, kKillCsv, "No kills."};
    if (command.options.namesContexts()) {
      if (watching) refuse("--watch is for one cluster: give --context");
      return showContexts(command.options, needsAggregator, question, view);
    }
    Source source(command.options, needsAggregator);
    const std::string body = question(source);
    if (!after.empty() && command.options.output == Output::Csv) print(csvHeader(kKillCsv));
    if (after.empty() && (!watching || command.options.output != Output::Json))
      show(body, view, command.options.output);
    if (watching) KillFollower(command, source, details).run(body, after);
    return kExitYes;
  };
}

}  // namespace allot::cli
