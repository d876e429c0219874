#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

std::string cgroupTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NODE", Name},
               {"CGROUP", Name},
               {"WEIGHT", Number},
               {"CPU LIMIT", Number},
               {"USED", Number},
               {"CONTENDED", Number},
               {"MEM LIMIT", Number},
               {"USED", Number}}};
  for (const auto& cgroup : items.items()) {
    const json::Value cpu = cgroup["resources"][kCpu], memory = cgroup["resources"][kMemory];
    table.rows.push_back({textCell(cgroup["node"]), textCell(cgroup["path"]),
                          textCell(cgroup["cpuShares"] ? cgroup["cpuShares"] : cgroup["cpuWeight"]),
                          amountCell(kCpu, cpu["limits"]), usedCell(kCpu, cpu),
                          amountCell(kCpu, cgroup["cpuUnderContention"]), amountCell(kMemory, memory["limits"]),
                          usedCell(kMemory, memory)});
  }
  return render(table, terminal);
}

}  // namespace

void addCgroups(Commands& commands) {
  Command& command =
      commands.add("cgroups", "What the kernel enforces and measures, services of plain hosts too", {"cgroup"});
  command.parameter("PATH,--path", "path", "Only paths that start so");
  command.parameter("--node", "node", "Only this node's");
  command.addSelector("nodes");
  command.parameter("--kind", "kind", "service, container, pod, sandbox, kubepods or other");
  command.addPaging();
  command.serve("/api/v1/cgroups", Command::Scope::Aggregator,
                {cgroupTable,
                 {"node path kind cpuShares cpuWeight cpuLimit cpuUsed cpuPeak cpuUnderContention cpuThrottled "
                  "memoryLimit memoryUsed memoryPeak oomKills"},
                 "No cgroups."});
}

}  // namespace allot::cli
