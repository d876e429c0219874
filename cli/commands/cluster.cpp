#include "cli/commands/command.h"
#include "cli/commands/plain_hosts.h"
#include "cli/print/headroom.h"
#include "shared/model/units.h"

namespace allot::cli {

void addCluster(Commands& commands) {
  Command& command = commands.add("cluster", "The total over all nodes, and what waits for one");
  command.addSelector("nodes");
  const std::string& resource = command.text("-r,--resource", "In the table, only this resource; or all");
  const auto text = [&](const json::Value& items, const Terminal& terminal) {
    Table table = allocatableTable("", items, resource, terminal);
    const json::Value total = items.items().front();
    std::vector<std::string> waiting;
    for (const auto& [name, amount] : total["pendingRequests"].members())
      waiting.push_back(fmt::format("{}={}", name, amountCell(name, amount).text));
    if (const int64_t pending = *total["pending"].integer(); pending > 0) {
      table.notes.push_back(fmt::format("On no node: {}, requesting {}.", counted(pending, "pod"),
                                        waiting.empty() ? "nothing" : join(waiting, ", ")));
    }
    std::string tables = render(table, terminal);  // With several contexts, tables come in the order of these calls.
    tables += headroomTables("", items, resource, terminal);
    if (total["hosts"]) tables += "\n" + plainHostTable({total["hosts"]}, resource, terminal);
    return tables;
  };
  command.serve("/api/v1/cluster", Command::Scope::Nodes, {text, {"nodes pods pending", "resources", kNodeFigures}});
}

}  // namespace allot::cli
