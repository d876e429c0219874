#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

std::string signedAmount(std::string_view resource, const json::Value& change) {
  const int64_t amount = change.integer().value_or(0);
  if (amount == 0) return "0";
  return (amount > 0 ? "+" : "-") + display(resource, Amount(std::abs(amount)));
}

std::string changeTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NAMESPACE", Name}, {"WORKLOAD", Name}, {"PODS"}, {"CPU", Number}, {"MEMORY", Number}, {"OTHER"}}};
  for (const auto& item : items.items()) {
    std::vector<std::string> others;
    for (const auto& [resource, figures] : item["resources"].members()) {
      if (resource != kCpu && resource != kMemory && figures["change"].integer() != 0)
        others.push_back(fmt::format("{} {}", signedAmount(resource, figures["change"]), resource));
    }
    table.rows.push_back({textCell(item["namespace"]), lowercase(item["kind"].text()) + "/" + item["name"].string(),
                          fmt::format("{} -> {}", item["podsBefore"].scalar(), item["podsAfter"].scalar()),
                          signedAmount(kCpu, item["resources"][kCpu]["change"]),
                          signedAmount(kMemory, item["resources"][kMemory]["change"]), join(others, ", ")});
  }
  return render(table, terminal) + "\n";
}

std::string totalChange(const json::Value& answer, const Terminal& terminal) {
  const auto fromTo = [&](std::string_view resource) {
    const auto at = [&](std::string_view side) {
      return display(resource, Amount(answer["total"]["resources"][resource][side].integer().value_or(0)));
    };
    return fmt::format("from {} to {}", at("before"), at("after"));
  };
  return wrap(fmt::format("Since {} UTC, requested CPU went {}, and memory {}.", shortTime(answer["since"]),
                          fromTo(kCpu), fromTo(kMemory)),
              "", terminal);
}

}  // namespace

void addDiff(Commands& commands) {
  Command& command = commands.add("diff", "Which workloads moved the requests of the cluster or a node");
  command.parameter("--since,--from", "since", "The earlier moment: RFC 3339, a date, or an age [24h]");
  command.parameter("--until", "until", "The later one [now]");
  command.parameter("--node", "node", "Only pods on this node");
  command.serve("/api/v1/diff", Command::Scope::Aggregator,
                {changeTable,
                 {"namespace kind name podsBefore podsAfter", "resources", "before after change"},
                 "No workload's requests differ.",
                 totalChange});
}

}  // namespace allot::cli
