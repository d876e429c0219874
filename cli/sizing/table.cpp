#include "cli/sizing/table.h"

#include "cli/print/cells.h"
#include "cli/print/money.h"
#include "core/model/sizes.h"

namespace allot::cli {
namespace {

/// Such as "500m -> 120m", with a "+" if the container may need more than that.
Cell changeCell(std::string_view resource, const json::Value& present, const json::Value& advised, bool isLowerBound) {
  const std::string now = present ? amountCell(resource, present).text : "none";
  if (!advised || advised.integer() == present.integer()) return {now, Tone::Dim};
  return {fmt::format("{} -> {}{}", now, amountCell(resource, advised).text, isLowerBound ? "+" : ""),
          present && advised.integer() > present.integer() ? Tone::Warning : Tone::Plain};
}

/// Where there is a patch, the figures are those that it sets. Otherwise they are only advice, and are in brackets.
std::vector<Cell> sizingCells(std::string_view resource, const json::Value& item, Table& table) {
  const json::Value it = item["resources"][resource];
  const bool isLowerBound = it["lowerBound"].boolean(), isPatched = static_cast<bool>(it["patchRequest"]);
  if (isLowerBound) table.notes.emplace_back("+ A limit cut its use short, so it may need more.");
  if (isPatched) {
    return {changeCell(resource, it["request"], it["patchRequest"], isLowerBound),
            changeCell(resource, it["limit"], it["patchLimit"], isLowerBound), amountCell(resource, it["freed"])};
  }
  const auto adviceCell = [&](const json::Value& present, const json::Value& advised) {
    std::string text = present ? amountCell(resource, present).text : "none";
    if (!advised || advised.integer() == present.integer()) return Cell(text, Tone::Dim);
    table.notes.emplace_back("( ) No patch sets this: the change is too small, or a note says why.");
    return Cell(fmt::format("{} ({}{})", text, amountCell(resource, advised).text, isLowerBound ? "+" : ""), Tone::Dim);
  };
  return {adviceCell(it["request"], it["recommendedRequest"]),
          adviceCell(it["limit"], it[it["limit"] ? "recommendedLimit" : "limit"]), Cell("-", Tone::Dim)};
}

std::string nameOfWorkload(const json::Value& item) {
  return lowercase(item["kind"].text()) + "/" + item["workload"].string();
}

std::string remarksOn(const json::Value& item, bool explains, const Terminal& terminal) {
  const std::string name = fmt::format("{} {}", nameOfWorkload(item), item["container"].text());
  std::string text;
  for (const std::string_view resource : kSizedResources) {
    const json::Value it = item["resources"][resource];
    if (!explains || !it["why"]) continue;
    const bool saves = it["savesPerMonth"] && !it["savesPerMonth"].text().starts_with('-');
    text += wrap(fmt::format("{} {}: {}{}", name, resource, it["why"].text(),
                             saves ? fmt::format(" It saves {} a month.", moneyText(it["savesPerMonth"])) : ""),
                 "", terminal);
  }
  for (const auto& note : item["notes"].strings()) text += wrap(fmt::format("{}: {}.", name, note), "", terminal);
  return text;
}

std::string recommendationTable(const json::Value& items, bool explains, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NAMESPACE", Name},
               {"WORKLOAD", Name},
               {"CONTAINER", Name},
               {"PODS", Number},
               {"CPU REQUEST"},
               {"LIMIT"},
               {"FREES", Number},
               {"MEMORY REQUEST"},
               {"LIMIT"},
               {"FREES", Number}}};
  std::string remarks;
  for (const auto& item : items.items()) {
    std::vector<Cell> row{textCell(item["namespace"]), nameOfWorkload(item), textCell(item["container"]),
                          textCell(item["pods"])};
    for (const std::string_view resource : kSizedResources)
      std::ranges::move(sizingCells(resource, item, table), std::back_inserter(row));
    table.rows.push_back(std::move(row));
    remarks += remarksOn(item, explains, terminal);
  }
  return render(table, terminal) + (remarks.empty() ? "" : "\n" + remarks);
}

std::string sentencesOnSavings(const json::Value& savings) {
  const std::string currency = savings["currency"] ? " " + savings["currency"].string() : "";
  std::string text;
  if (savings["requestsPerMonth"] && !savings["requestsPerMonth"].text().starts_with('-'))
    text += fmt::format(" That is {}{} a month.", moneyText(savings["requestsPerMonth"]), currency);
  const std::optional<int64_t> nodes = savings["nodes"].integer();
  if (!nodes) return text;
  if (*nodes <= 0) return text + " No more nodes could go than today.";
  text += fmt::format(" {} more than today could then go", counted(*nodes, "node"));
  return text + (savings["nodesPerMonth"]
                     ? fmt::format(", which cost {}{} a month.", moneyText(savings["nodesPerMonth"]), currency)
                     : ".");
}

std::string recommendationTotal(const json::Value& answer, const Terminal& terminal) {
  std::vector<std::string> parts;
  for (const std::string_view resource : kSizedResources) {
    int64_t freed = 0;
    for (const json::Value& item : answer["items"].items()) {
      const json::Value it = item["resources"][resource];
      if (it["patchRequest"]) freed += it["freed"].integer().value_or(0);
    }
    if (freed != 0)
      parts.push_back(fmt::format("{} {} of {}", freed > 0 ? "free" : "take",
                                  display(resource, Amount(std::abs(freed))), resource == kCpu ? "CPU" : "memory"));
  }
  if (parts.empty()) return "";
  return "\n" + wrap(fmt::format("Together these would {}.{} --patch prints the commands.", join(parts, " and "),
                                 sentencesOnSavings(answer["savings"])),
                     "", terminal);
}

}  // namespace

View recommendationView(bool explains) {
  return {[explains](const json::Value& items, const Terminal& terminal) {
            return recommendationTable(items, explains, terminal);
          },
          {"namespace kind workload container pods state observedSeconds", "resources",
           "request limit recommendedRequest recommendedLimit p95 peak lowerBound freed patchRequest patchLimit "
           "savesPerMonth"},
          "No workloads.",
          recommendationTotal};
}

}  // namespace allot::cli
