#include "cli/commands/command.h"
#include "cli/print/money.h"
#include "cli/session/manifests.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

std::string otherResourcesText(const json::Value& resources) {
  std::vector<std::string> parts;
  for (const auto& [resource, cost] : resources.members()) {
    if (resource != kCpu && resource != kMemory) parts.push_back(fmt::format("{} {}", moneyText(cost), resource));
  }
  return join(parts, ", ");
}

std::string costTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  const bool isRange = static_cast<bool>(items.items().front()["cost"]);
  Table table{{{"NAME", Name},
               {isRange ? "COST" : "PER HOUR", Number},
               {"CPU", Number},
               {"MEMORY", Number},
               {"OTHER"},
               {"SHARED", Number},
               {"EFFICIENCY", Number},
               {"PER MONTH", Number}}};
  const bool hasShared =
      std::ranges::any_of(items.items(), [](const json::Value& it) { return it["shared"].text() != "0"; });
  for (const json::Value& item : items.items()) {
    const json::Value resources = item["resources"];
    table.rows.push_back(
        {textCell(item["name"]), moneyText(item[isRange ? "cost" : "perHour"]), moneyText(resources[kCpu]),
         moneyText(resources[kMemory]), otherResourcesText(resources), hasShared ? moneyText(item["shared"]) : "",
         item["efficiency"] ? percent(*item["efficiency"].number()) : "-", moneyText(item["perMonth"])});
  }
  return render(table, terminal);
}

std::string costTotal(const json::Value& answer, const Terminal& terminal) {
  const json::Value total = answer["total"];
  if (!total["perMonth"]) return "";
  const std::string currency = answer["currency"] ? " " + answer["currency"].string() : "";
  const std::string sum = total["cost"] ? fmt::format("{}{} from {} to {} UTC", moneyText(total["cost"]), currency,
                                                      shortTime(answer["from"]), shortTime(answer["until"]))
                                        : fmt::format("{}{} an hour", moneyText(total["perHour"]), currency);
  return "\n" + wrap(fmt::format("In all {}. At that rate a month costs {}.", sum, moneyText(total["perMonth"])), "",
                     terminal);
}

}  // namespace

void addCost(Commands& commands) {
  Command& command = commands.add("cost", "What the nodes cost, and who takes it: each hour now, or over a range");
  command.repeatedParameter("--group-by", "groupBy",
                            "namespace, workload, pod, node, label:KEY or namespace-label:KEY; several with commas");
  command.addSelector("pods");
  const bool& shareIdle = command.toggle("--share-idle", "Spread what is idle over the others, by their cost");
  command.repeatedParameter("--share", "share", "Spread the cost of these namespaces in the same way");
  const auto prices = std::make_shared<std::string>();
  command.flags.parsed(
      "--prices", [prices](const std::string& path) { *prices = nonEmpty(path); },
      "File with a PriceList, in place of the cluster's");
  command.addRange();
  command.addAt();
  command.run = [&, prices] {
    if (shareIdle) command.query["shareIdle"] = "true";
    const bool isRange = command.query.contains("from");
    http::Request request{.target = command.target("/api/v1/cost")};
    if (!prices->empty())
      request = {"POST", request.target, {{"content-type", "application/yaml"}}, readPricesFile(*prices).text};
    const auto csv = [isRange](const json::Value& items) {
      return csvWithColumnsOf(
          isRange ? "name cost perMonth shared efficiency" : "name perHour perMonth shared efficiency", "resources", "",
          items);
    };
    show(Source(command.options, isRange || command.isPast()).send(request),
         {.text = costTable, .whenEmpty = "Nothing has a cost.", .footer = costTotal, .customCsv = csv},
         command.options.output);
    return kExitYes;
  };
}

}  // namespace allot::cli
