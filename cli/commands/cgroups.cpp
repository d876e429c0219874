#include <map>

#include "cli/commands/cgroup_names.h"
#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

Table tableWithFigures(std::vector<Column> columns) {
  for (const char* title : {"WEIGHT", "CPU LIMIT", "USED", "CONTENDED", "MEM LIMIT", "USED"}) {
    columns.push_back({title, Column::Kind::Number});
  }
  return {std::move(columns)};
}

void addCgroupRow(std::vector<Cell> row, const json::Value& cgroup, Table& table) {
  const json::Value cpu = cgroup["resources"][kCpu];
  const json::Value memory = cgroup["resources"][kMemory];
  if (cgroup["populated"] && !cgroup["populated"].boolean()) row.back().tone = Tone::Dim;
  row.insert(row.end(),
             {textCell(cgroup["cpuShares"] ? cgroup["cpuShares"] : cgroup["cpuWeight"]),
              amountCell(kCpu, cpu["limits"]), usedCell(kCpu, cpu), amountCell(kCpu, cgroup["cpuUnderContention"]),
              amountCell(kMemory, memory["limits"]), usedCell(kMemory, memory)});
  table.rows.push_back(std::move(row));
}

/// One node's cgroups. Each hangs below its nearest ancestor that is in the answer, which a filter may have thinned
/// out.
class CgroupTree {
 public:
  explicit CgroupTree(const std::vector<json::Value>& cgroups) {
    for (const json::Value& cgroup : cgroups) children_.try_emplace(cgroup["path"].text());
    for (const json::Value& cgroup : cgroups) {
      const std::string_view parent = nearestAncestor(cgroup["path"].text());
      children_[parent].emplace(cgroupName(cgroup, parent), cgroup);
    }
  }

  void addRows(Table& table, std::string_view parent = "", const std::string& indent = "") const {
    const auto& children = children_.at(parent);
    size_t left = children.size();
    for (const auto& [name, cgroup] : children) {
      const bool isLast = --left == 0;
      addCgroupRow({fmt::format("{}{} {}", indent, isLast ? "└" : "├", name)}, cgroup, table);
      const std::string_view path = cgroup["path"].text();
      if (!path.empty()) addRows(table, path, indent + (isLast ? "  " : "│ "));
    }
  }

 private:
  std::string_view nearestAncestor(std::string_view path) const {
    while (contains(path, "/")) {
      path = path.substr(0, path.rfind('/'));
      if (children_.contains(path)) return path;
    }
    return "";
  }

  /// By the parent's path, which is empty for the node, and then by name.
  std::map<std::string_view, std::multimap<std::string, json::Value>> children_;
};

std::string cgroupTrees(const json::Value& items, const Terminal& terminal) {
  std::map<std::string_view, std::vector<json::Value>> byNode;
  for (const auto& cgroup : items.items()) byNode[cgroup["node"].text()].push_back(cgroup);
  Table table = tableWithFigures({{"CGROUP", Column::Kind::Name}});
  for (const auto& [node, cgroups] : byNode) {
    table.rows.push_back({{node, Tone::Bold}});
    CgroupTree(cgroups).addRows(table);
  }
  return render(table, terminal);
}

std::string cgroupList(const json::Value& items, const Terminal& terminal) {
  Table table = tableWithFigures({{"NODE", Column::Kind::Name}, {"CGROUP", Column::Kind::Name}});
  for (const auto& cgroup : items.items())
    addCgroupRow({textCell(cgroup["node"]), cgroupName(cgroup, "")}, cgroup, table);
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
  const auto text = [&](const json::Value& items, const Terminal& terminal) {
    return command.query.contains("sort") ? cgroupList(items, terminal) : cgroupTrees(items, terminal);
  };
  command.serve("/api/v1/cgroups", Command::Scope::Aggregator,
                {text,
                 {"node path kind cpuShares cpuWeight cpuLimit cpuUsed cpuPeak cpuUnderContention cpuThrottled "
                  "memoryLimit memoryUsed memoryPeak oomKills"},
                 "No cgroups."});
}

}  // namespace allot::cli
