// `cron`, `forecast` and `firings`: a schedule's firings as planned, as they would fit, and as they went.

#include "cli/commands/command.h"
#include "cli/print/money.h"

namespace allot::cli {
namespace {

using enum Column::Kind;

Table firingTable(const std::vector<Column>& more) {
  Table table{{{"TIME"}, {"SCHEDULE", Name}, {"JOB", Name}, {"REPLICAS", Number}, {"HPA", Number}}};
  table.columns.insert(table.columns.end(), more.begin(), more.end());
  return table;
}

std::vector<Cell> rowOf(const json::Value& it) {
  const Tone tone = it["skipped"].boolean() ? Tone::Dim : Tone::Plain;
  const std::string hpa = it["hpa"] ? it["hpa"]["min"].scalar() + "-" + it["hpa"]["max"].scalar() : "";
  return {{it["localTime"].text(), tone},
          {it["namespace"].string() + "/" + it["name"].string(), tone},
          {it["job"].text(), tone},
          {textCell(it["replicas"]).text, tone},
          {hpa, tone}};
}

std::string plannedTable(const json::Value& items, const Terminal& terminal) {
  Table table = firingTable({{"NOTE", Name}});
  for (const auto& firing : items.items()) {
    std::vector<Cell> row = rowOf(firing);
    row.emplace_back((firing["skipped"].boolean() ? "skipped: " : "") + firing["reason"].string());
    table.rows.push_back(std::move(row));
  }
  return render(table, terminal);
}

Cell verdictCell(std::string_view verdict) {
  if (verdict == "fits") return {verdict, Tone::Good};
  if (verdict == "unknown") return {verdict, Tone::Dim};
  if (verdict == "cant-fit") return {"can't fit", Tone::Bad};
  return {"needs new nodes", Tone::Warning};
}

/// How a note names a firing.
std::string jobOf(const json::Value& firing) {
  return fmt::format("{}/{}, job {}", firing["namespace"].text(), firing["name"].text(), firing["job"].text());
}

std::string shortfallNote(const json::Value& firing) {
  std::string note = fmt::format("{}: {} of {} won't fit: {}.", jobOf(firing), firing["pending"].scalar(),
                                 firing["replicas"].scalar(), reasonsText(firing["reasons"]));
  if (const auto nodes = firing["nodesNeeded"].integer()) {
    note += fmt::format(" It takes {} like {}.", counted(*nodes, "more node"), firing["like"].text());
  }
  return note;
}

std::string forecastTable(const json::Value& items, const Terminal& terminal) {
  Table table = firingTable({{"VERDICT"}, {"SUBSETS", Name}, {"COST CHANGE/HOUR", Number}});
  for (const auto& firing : items.items()) {
    const std::string_view verdict = firing["verdict"].text();
    std::vector<std::string> subsets;
    for (const auto& [name, pods] : firing["subsets"].members()) {
      subsets.push_back(fmt::format("{}={}", name, pods.scalar()));
    }
    std::vector<Cell> row = rowOf(firing);
    row.push_back(verdictCell(verdict));
    row.emplace_back(join(subsets, ","));
    row.emplace_back(firing["costChange"] ? moneyText(firing["costChange"]["requestsPerHour"]) : "");
    table.rows.push_back(std::move(row));
    if (verdict != "fits" && verdict != "unknown") table.notes.push_back(shortfallNote(firing));
  }
  return render(table, terminal);
}

std::string pastTable(const json::Value& items, const Terminal& terminal) {
  Table table = firingTable({{"RESULT"}, {"NOTE", Name}});
  for (const auto& it : items.items()) {
    const bool failed = it["result"].text() == "Failed";
    auto& row = table.rows.emplace_back(rowOf(it));
    row.insert(row.end(), {{it["result"].text(), failed ? Tone::Bad : Tone::Plain}, it["reason"].text()});
    if (failed) table.notes.push_back(jobOf(it) + ": " + it["message"].string());
  }
  return render(table, terminal);
}

void addFutureRange(Command& command, const std::string& usual) {
  command.parameter("NAME,--name", "name", "Only this schedule");
  command.parameter("--from", "from", "From this time on: RFC 3339, a date, or so long from now [now]");
  command.parameter("--until", "until", "Before this time, or for so long [" + usual + "]");
  command.parameter("--time-zone", "timeZone", "For schedules that name none [the aggregator's, or UTC]");
}

}  // namespace

void addCron(Commands& commands) {
  Command& command = commands.add("cron", "Each coming firing and skip of the schedules; changes nothing");
  addFutureRange(command, "24h");
  command.parameter("--limit", "limit", "At most so many [10000]");
  command.parameter("--continue", "continue", "Go on from the page before");
  command.serve("/api/v1/schedule", Command::Scope::Nodes,
                {plannedTable,
                 {"time localTime namespace name job target targetSize skipped reason replicas"},
                 "Nothing fires in that time."});
}

void addForecast(Commands& commands) {
  Command& command = commands.add("forecast", "Whether the pods of each coming firing will fit");
  addFutureRange(command, "7d");
  command.addAt();
  command.run = [&] {
    const std::string body =
        Source(command.options, command.isPast()).send({.target = command.target("/api/v1/forecast")});
    show(body,
         {forecastTable,
          {"time localTime namespace name job replicas verdict running pending nodesNeeded like"},
          "Nothing fires in that time."},
         command.options.output);
    return exitCodeOf(body);
  };
}

void addFirings(Commands& commands) {
  Command& command = commands.add("firings", "Past firings, skips and failures");
  command.parameter("NAME,--name", "name", "Only this schedule's");
  command.addRange();
  command.parameter("--limit", "limit", "The newest so many [1000]");
  command.serve("/api/v1/firings", Command::Scope::Aggregator,
                {pastTable,
                 {"time localTime namespace name job targetSize result replicasBefore replicas message"},
                 "No firings."});
}

}  // namespace allot::cli
