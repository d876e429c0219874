#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

using enum Column::Kind;

Cell nodeCell(const json::Value& pod) {
  const std::string_view phase = pod["phase"].text();
  if (phase == "Succeeded" || phase == "Failed") return {fmt::format("<{}>", phase), Tone::Dim};
  if (!pod["node"]) return {pod["planned"].boolean() ? "<planned>" : "<none>", Tone::Dim};
  return pod["stale"].boolean() ? Cell(pod["node"].string() + " (stale)", Tone::Warning) : textCell(pod["node"]);
}

Table podTable(const json::Value& items, bool oneNamespace) {
  Table table{{{"NAMESPACE", Name}, {"POD", Name}, {"NODE", Name}, {"QOS"}}};
  addRequestColumns(table);
  for (const auto& pod : items.items()) {
    std::vector<Cell> row{oneNamespace ? Cell() : textCell(pod["namespace"]), textCell(pod["name"]), nodeCell(pod),
                          textCell(pod["qos"])};
    const size_t cpu = row.size(), memory = cpu + 3;
    addRequestCells(pod["resources"], row, table);
    for (const auto& [resource, cell] : {std::pair(kCpu, cpu), std::pair(kMemory, memory)}) {
      if (pod["setByInitContainer"][resource]) {
        row[cell].text += "*";
        table.notes.emplace_back(
            "* An init container sets this request: it asks for more than the running containers together.");
      }
      if (pod["usedSource"].text() == "metrics.k8s.io") {
        row[cell + 2].text.insert(0, "~");
        table.notes.emplace_back("~ From metrics.k8s.io: the node has no agent that reports.");
      }
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table containerTable(const json::Value& items, bool oneNamespace) {
  Table table{{{"NAMESPACE", Name}, {"POD", Name}, {"CONTAINER", Name}}};
  addRequestColumns(table);
  table.columns.push_back({"CONTENDED", Number});
  for (const auto& pod : items.items()) {
    for (const auto& container : pod["containers"].items()) {
      const std::string_view type = container["type"].text();
      std::vector<Cell> row{oneNamespace ? Cell() : textCell(pod["namespace"]), textCell(pod["name"]),
                            container["name"].string() + (type == "app" ? "" : fmt::format(" ({})", type))};
      addRequestCells(container["resources"], row, table);
      if (pod["sandboxed"].boolean()) {
        row[1].text += "^";
        table.notes.emplace_back("^ It runs in a sandbox, where only the whole pod's use can be measured.");
      }
      if (container["cpuUnderContention"]) {
        row.push_back(amountCell(kCpu, container["cpuUnderContention"]));
        table.notes.emplace_back("CONTENDED is the CPU that it gets when everything on its node is busy.");
      }
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

}  // namespace

void addPods(Commands& commands) {
  Command& command = commands.add("pods", "Each pod's requests, limits and use", {"pod", "po"});
  command.parameter("NAME,--pod", "pod", "Only this pod");
  command.addSelector("pods");
  command.parameter("--node", "node", "Only pods on this node");
  command.parameter("--workload", "workload", "Only this workload's: KIND/NAME or NAME");
  const bool& containers = command.toggle("-c,--containers", "In the table, a row for each container");
  command.addPaging();
  const auto text = [&](const json::Value& items, const Terminal& terminal) {
    const bool oneNamespace = command.query.contains("namespace");
    return render(containers ? containerTable(items, oneNamespace) : podTable(items, oneNamespace), terminal);
  };
  command.serve("/api/v1/pods", Command::Scope::Pods,
                {text, {"namespace name node phase qos workload usedSource", "resources", kPodFigures}, "No pods."});
}

}  // namespace allot::cli
