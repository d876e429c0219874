#include <algorithm>

#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

constexpr int64_t kTableRows = 40;

std::string historyTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"TIME (UTC)"}}};
  for (const auto* first : {"CPU USED", "MEM USED"}) {
    for (const auto* title : {first, "PEAK", "REQ", "LIMIT"}) table.columns.push_back({title, Number});
  }
  for (const auto& point : items.items()) {
    std::vector<Cell> row{shortTime(point["time"])};
    for (const auto resource : {kCpu, kMemory}) {
      const json::Value figures = point["resources"][resource];
      row.insert(row.end(), {usedCell(resource, figures), amountCell(resource, figures["peak"]),
                             amountCell(resource, figures["requested"]), limitCell(resource, figures, table)});
    }
    table.rows.push_back(std::move(row));
  }
  return render(table, terminal);
}

/// "node/NAME", "pod/NAMESPACE/NAME", "deployment/NAME" and the like, as kubectl names things.
void setSubject(http::Query& query, const std::string& subject) {
  const size_t slash = subject.find('/');
  const std::string kind = lowercase(subject.substr(0, slash));
  if (kind == "cluster" && slash == std::string::npos) return;
  if (slash == std::string::npos || slash + 1 == subject.size())
    refuse("{} must be KIND/NAME, like node/a, pod/web-0 or deployment/web", quote(subject));
  const std::string name = subject.substr(slash + 1);
  if (kind.empty()) {
    query["cgroup"] = subject;
  } else if (kind == "node" || kind == "pod" || kind == "namespace" || kind == "workload") {
    query[kind] = name;
  } else {
    query["workload"] = kind == "deploy" ? "deployment/" + name : subject;
  }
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
