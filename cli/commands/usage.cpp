#include "cli/commands/command.h"

namespace allot::cli {
namespace {

constexpr size_t kCpuUsedColumn = 3;
constexpr size_t kMemoryUsedColumn = 5;

Cell hoursCell(const json::Value& hours) {
  return hours ? Cell(fmt::format("{:.2f}", *hours.number())) : Cell("-", Tone::Dim);
}

std::string usageTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NAME", Name},
               {"PODS", Number},
               {"CORE-HOURS REQUESTED", Number},
               {"USED", Number},
               {"GIB-HOURS REQUESTED", Number},
               {"USED", Number},
               {"OTHER HOURS"}}};
  for (const auto& item : items.items()) {
    std::vector<std::string> others;
    for (const auto& [resource, hours] : item["otherRequestedHours"].members())
      others.push_back(fmt::format("{} {}", hoursCell(hours).text, resource));
    std::vector<Cell> row{item["name"] ? textCell(item["name"]) : Cell("(no such label)", Tone::Dim),
                          textCell(item["pods"]),
                          hoursCell(item["requestedCoreHours"]),
                          hoursCell(item["usedCoreHours"]),
                          hoursCell(item["requestedGiBHours"]),
                          hoursCell(item["usedGiBHours"]),
                          join(others, ", ")};
    if (item["usedCoreHours"] && *item["measuredPodHours"].number() < 0.9 * *item["podHours"].number()) {
      for (const size_t used : {kCpuUsedColumn, kMemoryUsedColumn}) row[used].text += "?";
      table.notes.emplace_back("? Use was measured for less than nine tenths of the time.");
    }
    table.rows.push_back(std::move(row));
  }
  return render(table, terminal);
}

}  // namespace

void addUsage(Commands& commands) {
  Command& command = commands.add("usage", "Core-hours and GiB-hours, requested and used; the last 30 days by default");
  command.parameter("--group-by", "groupBy", "namespace, workload, node or label:KEY [namespace]");
  command.addSelector("pods");
  command.parameter("--node", "node", "Only pods on this node");
  command.addRange();
  const auto csv = [](const json::Value& items) {
    return csvWithColumnsOf(
        "name pods podHours measuredPodHours requestedCoreHours usedCoreHours requestedGiBHours usedGiBHours",
        "otherRequestedHours", "requestedHours:", items);
  };
  command.serve("/api/v1/usage", Command::Scope::Aggregator,
                {.text = usageTable, .whenEmpty = "No pod ran in that time.", .customCsv = csv});
}

}  // namespace allot::cli
