#include <algorithm>

#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

constexpr int64_t kTableRows = 40;

/// They are empty where there is next to nothing, so that a quiet subject has none of these columns.
std::vector<Cell> stallCells(const json::Value& point) {
  const auto share = [](const json::Value& it) { return it.number() >= 0.005 ? percent(*it.number()) : ""; };
  const auto bytes = [](double amount) { return amount >= 1 ? display(Bytes(static_cast<int64_t>(amount))) : ""; };
  const json::Value pressure = point["pressure"], activity = point["activity"];
  return {share(point["cpuThrottled"]),
          share(pressure["cpu"] ? pressure["cpu"] : activity["cpuWaiting"]),
          share(pressure["memory"]),
          share(pressure["io"]),
          bytes(activity["swap"].number().value_or(0)),
          bytes(activity["ioRead"].number().value_or(0) + activity["ioWrite"].number().value_or(0))};
}

std::string historyTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"TIME (UTC)"}}};
  for (const auto* first : {"CPU USED", "MEM USED"}) {
    for (const auto* title : {first, "PEAK", "REQ", "LIMIT"}) table.columns.push_back({title, Number});
  }
  for (const auto* title : {"THROTTLED", "CPU WAIT", "MEM WAIT", "I/O WAIT", "SWAP", "I/O PER S"})
    table.columns.push_back({title, Number});
  for (const auto& point : items.items()) {
    std::vector<Cell> row{shortTime(point["time"])};
    for (const auto resource : {kCpu, kMemory}) {
      const json::Value figures = point["resources"][resource];
      row.insert(row.end(), {usedCell(resource, figures), amountCell(resource, figures["peak"]),
                             amountCell(resource, figures["requested"]), limitCell(resource, figures, table)});
    }
    std::ranges::move(stallCells(point), std::back_inserter(row));
    table.rows.push_back(std::move(row));
  }
  return render(table, terminal);
}

/// If the answer in `body` has too many points for a screen, gives `query` a longer step, and returns true.
bool coarsenToFitScreen(const std::string& body, http::Query& query) {
  json::Parser parser;
  const auto points = parser.parse(body)["items"].items();
  if (std::ssize(points) <= kTableRows) return false;

  const Duration minStep = (*points.back()["time"].time() - *points.front()["time"].time()) / kTableRows;
  const std::vector<Duration> steps{2s, 5s, 10s, 30s, 1min, 2min, 5min, 15min, 30min, 1h, 3h, 6h, 24h};
  const auto step = std::ranges::lower_bound(steps, minStep);
  query["step"] = formatDuration(step == steps.end() ? steps.back() : *step);
  query["from"] = points.front()["time"].string();
  return true;
}

}  // namespace

void addHistory(Commands& commands) {
  Command& command = commands.add("history", "Use, requests and limits over time; with no subject, the cluster's");
  command.flags.parsed(
      "SUBJECT", [&](const std::string& subject) { setSubject(command.query, subject); },
      "node/NAME, pod/NAME, deployment/NAME, ... or a cgroup's path");
  for (const std::string name : {"node", "workload", "pod", "container", "cgroup"})
    command.parameter("--" + name, name, "Of this " + name);
  command.addRange();
  command.addAt();
  command.parameter("--step", "step", "The time that each row covers, such as 5m");
  const View view{historyTable,
                  {"time", "resources", "allocatable requested limits used peak p50 p95 p99"},
                  "Nothing was recorded in that time."};
  command.run = [&command, view] {
    Source source(command.options, true);
    std::string body = source.send({.target = command.target("/api/v1/history")});
    const bool mayChooseStep = command.options.output == Output::Table && !command.query.contains("step");
    if (mayChooseStep && coarsenToFitScreen(body, command.query)) {
      body = source.send({.target = command.target("/api/v1/history")});
    }
    show(body, view, command.options.output);
    return kExitYes;
  };
}

}  // namespace allot::cli
