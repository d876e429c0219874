// `namespaces` and `workloads`: the same sums over pods, grouped in two ways.

#include "cli/commands/command.h"
#include "core/admission/quota_key.h"
#include "shared/base/error.h"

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

Cell quotaAmountCell(std::string_view key, const json::Value& amount) {
  const std::string_view resource = QuotaKey(key).resource;
  // Storage is shown in the units of memory.
  return amountCell(resource == "storage" ? kMemory : resource.empty() ? kPods : resource, amount);
}

Cell quotaShareCell(const json::Value& figures) {
  if (!figures["used"] || !(figures["hard"].number() > 0)) return {};
  const double share = *figures["used"].number() / *figures["hard"].number();
  if (share >= 1) return {percent(share), Tone::Bad};
  return {percent(share), share >= 0.9 ? Tone::Warning : Tone::Plain};
}

/// A second table, with a row for each key of each quota.
std::string quotaTable(const json::Value& answer, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NAMESPACE", Name},
               {"QUOTA", Name},
               {"RESOURCE", Name},
               {"USED", Number},
               {"HARD", Number},
               {"", Number},
               {"SCOPES"}}};
  for (const auto& group : answer["items"].items()) {
    for (const auto& quota : group["quotas"].items()) {
      const std::string scopes = join(quota["scopes"].strings(), ", ");
      for (const auto& [key, figures] : quota["resources"].members()) {
        table.rows.push_back({textCell(group["namespace"]), textCell(quota["name"]), key,
                              quotaAmountCell(key, figures["used"]), quotaAmountCell(key, figures["hard"]),
                              quotaShareCell(figures), scopes});
      }
    }
  }
  return table.rows.empty() ? "" : "\n" + render(table, terminal);
}

void addFilters(Command& command) {
  command.addSelector("pods");
  command.parameter("--node", "node", "Only pods on this node");
  command.addPaging();
}

}  // namespace

void addNamespaces(Commands& commands) {
  Command& command =
      commands.add("namespaces", "The sums of each namespace, and the use of its quotas", {"namespace", "ns"});
  addFilters(command);
  command.serve("/api/v1/namespaces", Command::Scope::Nodes,
                {groupTable, {"name pods pending", "resources", kPodFigures}, "No pods.", quotaTable});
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
