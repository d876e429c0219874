#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

std::string_view causeInWords(std::string_view cause) {
  static const ByName<std::string_view> kWords{{"cpu-limit", "its own CPU limit"},
                                               {"memory-limit", "its own memory limit"},
                                               {"node-memory", "the node's memory"},
                                               {"io", "I/O"}};
  const std::string_view* words = lookup(kWords, cause);
  return words == nullptr ? cause : *words;
}

std::string neighbourTable(const json::Value& item, const Terminal& terminal) {
  using enum Column::Kind;
  const std::string_view cause = item["cause"].text(), resource = cause == "neighbours" ? kCpu : kMemory;
  Table table{{{"NEIGHBOUR", Name},
               {"SHARE", Number},
               {cause == "io" ? "I/O PER S" : "USED", Number},
               {"REQUEST", Number},
               {"ABOVE IT"}}};
  for (const json::Value& it : item["neighbours"].items()) {
    const bool isAbove = it["aboveRequest"].boolean();
    table.rows.push_back({it["name"].text() == "/" ? "(processes in no cgroup)" : it["name"].string(),
                          percent(*it["share"].number()), amountCell(resource, it["used"]),
                          it["request"] ? amountCell(resource, it["request"]) : Cell(),
                          it["request"] ? Cell(isAbove ? "yes" : "no", isAbove ? Tone::Warning : Tone::Dim) : Cell()});
  }
  return table.rows.empty() ? "" : "\n" + render(table, terminal);
}

std::string slowdownText(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"CONTAINER", Name}, {"CAUSE"}, {"LOST", Number}, {"OF ITS TIME", Number}, {"FROM (UTC)"}, {"UNTIL"}}};
  for (const json::Value& it : items.items()) {
    const bool isMeasured = static_cast<bool>(it["lostSeconds"]);
    const Duration lost = std::chrono::ceil<std::chrono::seconds>(fromSeconds(it["lostSeconds"].number().value_or(0)));
    table.rows.push_back({it["container"].string(), causeInWords(it["cause"].text()),
                          isMeasured ? formatDuration(lost) : "?", isMeasured ? percent(*it["share"].number()) : "?",
                          shortTime(it["first"]), shortTime(it["last"])});
    if (!isMeasured)
      table.notes.emplace_back(
          "? Other counters point to this cause, but the kernel doesn't say how much time it took.");
  }
  const json::Value worst = items.items().front();
  return render(table, terminal) + neighbourTable(worst, terminal) + "\n" + wrap(worst["advice"].text(), "", terminal);
}

std::string unusedTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"NODE", Name}, {"MEASURED", Number}}};
  for (const auto* first : {"CPU REQUESTED", "MEM REQUESTED"}) {
    for (const auto* title : {first, "PEAK", "NEVER USED"}) table.columns.push_back({title, Number});
  }
  for (const json::Value& it : items.items()) {
    std::vector<Cell>& row = table.rows.emplace_back(
        std::vector<Cell>{textCell(it["node"]), formatDuration(fromSeconds(*it["measuredSeconds"].number()))});
    for (const std::string_view resource : {kCpu, kMemory}) {
      for (const auto* figure : {"requested", "peak", "neverUsed"})
        row.push_back(amountCell(resource, it["resources"][resource][figure]));
    }
  }
  return render(table, terminal);
}

std::string unusedTotal(const json::Value& answer, const Terminal& terminal) {
  const json::Value total = answer["neverUsed"];
  if (!total[kCpu]) return "";
  return "\n" + wrap(fmt::format("In all, {} of CPU and {} of memory are requested and were never used.",
                                 amountCell(kCpu, total[kCpu]).text, amountCell(kMemory, total[kMemory]).text),
                     "", terminal);
}

}  // namespace

void addSlow(Commands& commands) {
  Command& command = commands.add("slow", "What a pod, a workload or a service lost its time to, and to whom");
  const auto takeSubject = [&command](const std::string& subject) {
    const std::string kind = lowercase(subject.substr(0, subject.find('/')));
    static const std::vector<std::string_view> kKinds = split(
        "pod workload deploy deployment statefulset daemonset job cronjob replicaset replicationcontroller rollout "
        "cloneset deploymentconfig",
        ' ');
    const bool isPod = !contains(nonEmpty(subject), "/") || (!kind.empty() && std::ranges::count(kKinds, kind) == 0);
    setSubject(command.query, isPod ? "pod/" + subject : subject);
  };
  command.flags.parsed("SUBJECT", takeSubject, "POD, NAMESPACE/POD, deployment/NAME, ... or a cgroup's path");
  for (const std::string name : {"node", "workload", "container"})
    command.parameter("--" + name, name, "Only of this " + name);
  command.addRange();
  command.addAt();
  command.run = [&command] {
    const std::string body = Source(command.options, true).send({.target = command.target("/api/v1/slow")});
    json::Parser parser;
    const json::Value answer = parser.parse(body);
    const bool cantTell = answer["items"].items().empty() && !answer["unknownCauses"].items().empty();
    show(body,
         {slowdownText,
          {"container cause lostSeconds share first last advice"},
          cantTell ? "Allot sees no lost time, but can't tell for each cause." : "It lost no time."},
         command.options.output);
    return cantTell ? kExitCantTell : kExitYes;
  };
}

void addUnused(Commands& commands) {
  Command& command = commands.add("unused", "How much of what each node's pods request they have never used together");
  command.addSelector("nodes");
  command.parameter("--node", "node", "Only this node");
  command.parameter("--from,--since", "from", "From this time on [7d]");
  command.serve(
      "/api/v1/unused", Command::Scope::Aggregator,
      {unusedTable, {"node measuredSeconds", "resources", "requested peak neverUsed"}, "No nodes.", unusedTotal});
}

}  // namespace allot::cli
