#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

std::string policyTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"POLICY", Name}, {"SUBSET", Name}, {"PODS", Number}, {"MAX", Number}, {"WAITING", Number}}};
  addPoolColumns(table);
  for (const auto& policy : items.items()) {
    const std::string name = policy["namespace"].string() + "/" + policy["name"].string();
    for (const auto& subset : policy["subsets"].items()) {
      std::vector<Cell> row{name, textCell(subset["name"]), textCell(subset["pods"]), textCell(subset["maxReplicas"]),
                            textCell(subset["waiting"])};
      addPoolCells(*subset["nodes"].integer(), subset["resources"], row);
      table.rows.push_back(std::move(row));
    }
    if (policy["outside"].integer() > 0)
      table.rows.push_back({name, {"<outside>", Tone::Warning}, textCell(policy["outside"])});
    if (policy["status"]["gated"].integer() > 0)
      table.rows.push_back({name, {"<gated>", Tone::Warning}, textCell(policy["status"]["gated"])});
  }
  return render(table, terminal);
}

}  // namespace

void addPolicies(Commands& commands) {
  commands.add("policies", "Each ResourcePolicy's pods, and its nodes' room, by subset", {"policy"})
      .serve("/api/v1/resourcepolicies", Command::Scope::Nodes,
             {policyTable, {"namespace name", "subsets", "name pods maxReplicas waiting nodes"}, "No policies."});
}

}  // namespace allot::cli
