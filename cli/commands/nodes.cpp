#include "cli/commands/command.h"
#include "cli/commands/plain_hosts.h"
#include "cli/print/headroom.h"

namespace allot::cli {

void addNodes(Commands& commands) {
  Command& command = commands.add("nodes", "Each node's allocatable, requested, limits and used", {"node", "no"});
  command.parameter("NAME,--node", "node", "Only this node");
  command.addSelector("nodes");
  command.parameter("--group-by", "groupBy", "Add the nodes up by the value of this label");
  const std::string& resource = command.text("-r,--resource", "In the table, only this resource; or all");
  command.addPaging();
  const auto text = [&](const json::Value& items, const Terminal& terminal) {
    if (!command.query.contains("groupBy")) return nodeAndHostTables("NODE", items, resource, terminal);
    const std::string groups = nodeAndHostTables("GROUP", items, resource, terminal);
    return groups + headroomTables("GROUP", items, resource, terminal);
  };
  command.serve("/api/v1/nodes", Command::Scope::Nodes,
                {text, {"name pods stale usedSource", "resources", kNodeFigures}, "No nodes."});
}

}  // namespace allot::cli
