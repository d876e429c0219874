// `namespaces` and `workloads`: the same sums over pods, grouped in two ways.

#include "cli/commands/command.h"

namespace allot::cli {
namespace {

constexpr size_t kGroupCpuUsedColumn = 5;
constexpr size_t kGroupMemoryUsedColumn = 8;

std::string groupTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NAMESPACE", Name}, {"WORKLOAD", Name}, {"PODS", Number}}};
  addRequestColumns(table);
  for (const auto& group : items.items()) {
    const std::string workload = group["kind"] ? lowercase(group["kind"].text()) + "/" + group["name"].string() : "";
    std::vector<Cell> row{textCell(group["namespace"]), workload, textCell(group["pods"])};
    addRequestCells(group["resources"], row, table);
    if (group["unmeasured"].integer() > 0 && group["resources"]["memory"]["used"]) {
      for (const size_t used : {kGroupCpuUsedColumn, kGroupMemoryUsedColumn}) row[used].text += "?";
      table.notes.emplace_back("? Leaves out pods whose use is not known.");
    }
    table.rows.push_back(std::move(row));
  }
  return render(table, terminal);
}

void addFilters(Command& command) {
  command.addSelector("pods");
  command.parameter("--node", "node", "Only pods on this node");
  command.addPaging();
}

}  // namespace

void addNamespaces(Commands& commands) {
  Command& command = commands.add("namespaces", "The sums of each namespace", {"namespace", "ns"});
  addFilters(command);
  command.serve("/api/v1/namespaces", Command::Scope::Nodes,
                {groupTable, {"name pods pending", "resources", kPodFigures}, "No pods."});
}

void addWorkloads(Commands& commands) {
  Command& command =
      commands.add("workloads", "The sums of each Deployment, StatefulSet, Job and the like", {"workload"});
  command.parameter("NAME,--workload", "workload", "Only this one: KIND/NAME or NAME");
  addFilters(command);
  command.serve("/api/v1/workloads", Command::Scope::Pods,
                {groupTable, {"namespace kind name pods pending", "resources", kPodFigures}, "No workloads."});
}

}  // namespace allot::cli
