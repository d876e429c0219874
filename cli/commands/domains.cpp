#include <algorithm>

#include "cli/commands/command.h"
#include "shared/json/writer.h"

namespace allot::cli {
namespace {

std::string modeOf(const json::Value& domain) {
  const std::string exclusive = domain["exclusive"].boolean() ? ",exclusive" : "";
  if (domain["volcano"].boolean()) return "volcano" + exclusive;
  return (domain["enforce"].boolean() ? "enforced" : "observed") + exclusive;
}

std::string domainTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"DOMAIN", Name}, {"SCHEDULERS", Name}, {"MODE"}, {"PODS", Number}, {"PENDING", Number}}};
  addPoolColumns(table);
  for (const auto& it : items.items()) {
    std::vector<Cell> row{textCell(it["name"]), join(it["schedulerNames"].strings(), ","), modeOf(it),
                          textCell(it["pods"]), textCell(it["pending"])};
    addPoolCells(std::ssize(it["nodes"].items()), it["resources"], row);
    table.rows.push_back(std::move(row));
  }
  return render(table, terminal);
}

/// One expression for each key, in YAML's flow style.
std::vector<std::string> expressionsOf(const json::Value& domain, std::string_view op) {
  ByName<std::vector<std::string>> values;
  for (const auto& label : domain["nodeSelector"].strings())
    values[label.substr(0, label.find(':'))].push_back(label.substr(label.find(':') + 1));
  std::vector<std::string> expressions;
  for (const auto& [key, list] : values)
    expressions.push_back(
        fmt::format("{{key: {}, operator: {}, values: {}}}", json::toText(key), op, json::toText(list)));
  return expressions;
}

/// A kube-scheduler profile that keeps a scheduler on its own domains' nodes, and off those of exclusive others.
std::string profileOf(const std::string& scheduler, const std::vector<json::Value>& domains) {
  std::vector<std::vector<std::string>> terms;
  std::vector<std::string> keepOff;
  for (const auto& domain : domains) {
    if (std::ranges::count(domain["schedulerNames"].strings(), scheduler) > 0) {
      for (const auto& expression : expressionsOf(domain, "In")) terms.push_back({expression});
    } else if (domain["exclusive"].boolean()) {
      for (const auto& expression : expressionsOf(domain, "NotIn")) keepOff.push_back(expression);
    }
  }
  std::string text = fmt::format("  - schedulerName: {}\n", json::toText(scheduler));
  if (terms.empty() && keepOff.empty()) return text;
  if (terms.empty()) terms.emplace_back();
  text +=
      "    pluginConfig:\n      - name: NodeAffinity\n        args:\n          addedAffinity:\n"
      "            requiredDuringSchedulingIgnoredDuringExecution:\n              nodeSelectorTerms:\n";
  for (auto& term : terms) {
    term.insert(term.end(), keepOff.begin(), keepOff.end());
    text += "                - matchExpressions:\n";
    for (const auto& expression : term) text += "                    - " + expression + "\n";
  }
  return text;
}

std::string schedulerProfiles(const json::Value& items, const Terminal& /*terminal*/) {
  std::vector<std::string> names{"default-scheduler"};
  bool exclusive = false;
  for (const auto& domain : items.items()) {
    exclusive = exclusive || domain["exclusive"].boolean();
    for (const auto& name : domain["schedulerNames"].strings()) {
      if (!domain["volcano"].boolean() && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  std::string text = exclusive ? "# A profile's affinity binds DaemonSets too: give those that must run on an "
                                 "exclusive node its domain's schedulerName.\n"
                               : "";
  text += "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nprofiles:\n";
  for (const auto& name : names) text += profileOf(name, items.items());
  return text;
}

std::string volcanoFlags(const json::Value& items, const Terminal& /*terminal*/) {
  std::string text, controller;
  for (const auto& domain : items.items()) {
    std::string names, labels;
    for (const auto& name : domain["schedulerNames"].strings()) names += " --scheduler-name=" + name;
    for (const auto& label : domain["nodeSelector"].strings()) labels += " --node-selector=" + label;
    text += printable("# " + domain["name"].string()) + "\n" +
            printable(fmt::format("vc-scheduler{}{}", names, labels)) + "\n";
    controller += names;
  }
  return text + "# The one controller needs every name.\n" + printable("vc-controller-manager" + controller) + "\n";
}

}  // namespace

void addDomains(Commands& commands) {
  Command& command = commands.add("domains", "Scheduler domains, with their nodes and pods", {"domain"});
  auto printer = std::make_shared<std::string (*)(const json::Value&, const Terminal&)>(domainTable);
  const auto choose = [printer](const std::string& what) {
    if (what != "kube-scheduler" && what != "volcano") refuse("{} must be kube-scheduler or volcano", quote(what));
    *printer = what == "volcano" ? volcanoFlags : schedulerProfiles;
  };
  command.flags.parsed("--print", choose,
                       "In place of the table, the matching kube-scheduler profiles, or volcano flags");
  command.serve("/api/v1/domains", Command::Scope::Nodes,
                {[printer](const json::Value& items, const Terminal& terminal) { return (*printer)(items, terminal); },
                 {"name exclusive enforce volcano pods pending", "resources", kNodeFigures},
                 "No scheduler domains."});
}

}  // namespace allot::cli
