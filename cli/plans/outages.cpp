#include "cli/plans/outages.h"

#include "cli/print/cells.h"
#include "cli/print/money.h"

namespace allot::cli {
namespace {

constexpr size_t kMaxNamesInNote = 5;

std::string someOf(std::vector<std::string> names) {
  const size_t all = names.size();
  names.resize(std::min(all, kMaxNamesInNote));
  return join(names, ", ") + (all > names.size() ? fmt::format(" and {} more", all - names.size()) : "");
}

std::string countOf(const json::Value& list) { return std::to_string(list.items().size()); }

void noteHarms(Table& table, std::string_view name, const json::Value& harms, std::string_view what) {
  for (const bool recovers : {false, true}) {
    std::vector<std::string> objects;
    for (const json::Value& harm : harms.items()) {
      if (harm["recovers"].boolean() == recovers) objects.push_back(harm["object"].string());
    }
    if (objects.empty()) continue;
    table.notes.push_back(
        fmt::format("{}: {} {}: {}.", name, what, recovers ? "until replacements run" : "for good", someOf(objects)));
  }
}

void noteOutage(Table& table, const json::Value& outage) {
  const std::string_view name = outage["name"].text();
  ByName<std::vector<std::string>> byReasons;
  for (const json::Value& pod : outage["pending"].items())
    byReasons[reasonsText(pod["reasons"])].push_back(pod["pod"].string());
  size_t shown = 0;
  for (const auto& [reasons, pods] : byReasons) {
    if (shown++ < kMaxNamesInNote)
      table.notes.push_back(fmt::format("{}: Pending: {} ({}).", name, someOf(pods), reasons));
  }
  noteHarms(table, name, outage["workloadsDown"], "without any replica");
  noteHarms(table, name, outage["budgetsBroken"], "broken");
  std::vector<std::string> needed;
  for (const auto& [like, count] : outage["nodesNeededByTemplate"].members())
    needed.push_back(fmt::format("{} like {}", count.scalar(), like));
  if (needed.empty()) return;
  table.notes.push_back(fmt::format("{}: With {}, nothing would stay Pending. {}", name, join(needed, " and "),
                                    join(remarksOnCost(outage["costChange"]), " ")));
}

Cell outageVerdictCell(std::string_view verdict) {
  if (verdict == "unknown") return {verdict, Tone::Warning};
  return {verdict, verdict == "yes" ? Tone::Good : Tone::Bad};
}

std::string outageTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"DARK", Name},
               {"NODES", Number},
               {"PODS", Number},
               {"PENDING", Number},
               {"NOT REPLACED", Number},
               {"DOWN", Number},
               {"BUDGETS BROKEN", Number},
               {"NODES NEEDED", Number},
               {"SURVIVES"}}};
  for (const json::Value& outage : items.items()) {
    table.rows.push_back({outage["name"].text(), outage["nodes"].scalar(), outage["pods"].scalar(),
                          countOf(outage["pending"]), countOf(outage["notReplaced"]), countOf(outage["workloadsDown"]),
                          countOf(outage["budgetsBroken"]),
                          outage["nodesNeeded"] ? outage["nodesNeeded"].scalar() : "none helps",
                          outageVerdictCell(outage["verdict"].text())});
    noteOutage(table, outage);
  }
  return render(table, terminal);
}

std::string outageCsv(const json::Value& items) {
  std::string text = "name,verdict,nodes,pods,nodesNeeded,pending,notReplaced,workloadsDown,budgetsBroken\n";
  for (const json::Value& outage : items.items()) {
    text += csvRows({"name verdict nodes pods nodesNeeded"}, outage);
    for (const std::string_view list : {"pending", "notReplaced", "workloadsDown", "budgetsBroken"})
      text.insert(text.size() - 1, "," + countOf(outage[list]));
  }
  return text;
}

std::string outageFooter(const json::Value& answer, const Terminal& terminal) {
  std::string text;
  for (const json::Value& gap : answer["unknown"].items())
    text += wrap("Unknown: " + gap["text"].string(), "", terminal);
  return text;
}

}  // namespace

View outageView() { return {.text = outageTable, .footer = outageFooter, .customCsv = outageCsv}; }

}  // namespace allot::cli
