#include "cli/print/headroom.h"

#include <fmt/core.h>

#include "cli/print/cells.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

std::string dayOf(const json::Value& time) { return shortTime(time).substr(0, std::string_view("2026-01-01").size()); }

Cell runsOutCell(const json::Value& figures) {
  if (figures["runsOut"]) return {"about " + dayOf(figures["runsOut"]), Tone::Warning};
  return {figures["growthPerDay"] ? "not within a year" : "", Tone::Dim};
}

std::string growthText(std::string_view resource, const json::Value& figures) {
  const std::optional<int64_t> perDay = figures["growthPerDay"].integer();
  if (!perDay) return "";
  return (*perDay < 0 ? "-" : "") + display(resource, Amount(std::abs(*perDay)));
}

}  // namespace

std::string headroomTables(const std::string& title, const json::Value& items, const std::string& only,
                           const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{title, Name},
               {"RESOURCE", Name},
               {"USABLE", Number},
               {"STRANDED", Number},
               {"USUAL POD", Number},
               {"GROWTH/DAY", Number},
               {"RUNS OUT"}}};
  for (const json::Value& item : items.items()) {
    const json::Value headroom = item["headroom"];
    for (const auto& [resource, figures] : headroom["resources"].members()) {
      if (!only.empty() && only != "all" && only != resource) continue;
      const json::Value usual = headroom["usualPod"][resource];
      table.rows.push_back({title.empty() ? Cell() : textCell(item["name"]), resource,
                            amountCell(resource, figures["usable"]), amountCell(resource, figures["stranded"]),
                            amountCell(resource, usual), growthText(resource, figures), runsOutCell(figures)});
    }
    for (const json::Value& quota : item["quotasRunningOut"].items()) {
      table.notes.push_back(fmt::format("Quota {}/{} runs out of {} about {}.", quota["namespace"].text(),
                                        quota["name"].text(), quota["key"].text(), dayOf(quota["runsOut"])));
    }
  }
  table.notes.emplace_back("Stranded is what is free but of no use to the usual pod.");
  const std::string text = render(table, terminal);
  return text.empty() ? "" : "\n" + text;
}

}  // namespace allot::cli
