#include "cli/commands/command.h"
#include "cli/plans/outages.h"
#include "cli/plans/script.h"
#include "cli/plans/steps.h"
#include "cli/print/placement.h"
#include "cli/session/manifests.h"
#include "shared/base/file.h"
#include "shared/http/query.h"

namespace allot::cli {
namespace {

/// A file among the values of `like` is sent along, and the query names its Nodes instead.
void addNodeFiles(http::Query& query, std::vector<ManifestFile>& files) {
  const std::vector<std::string> given = http::valuesOf(query, "like");
  query.erase("like");
  ByName<std::string> fileOfNode;
  for (const std::string& value : given) {
    if (value != "-" && !exists(value)) {
      http::addValue(query, "like", value);
      continue;
    }
    for (const InputFile& found : findInput({value}, {}).files) {
      const ManifestFile& file = files.emplace_back(readManifestFile(found));
      const size_t before = fileOfNode.size();
      for (const Manifest& manifest : file.documents.objects) {
        const auto* node = std::get_if<NodePtr>(&manifest);
        if (node == nullptr) continue;
        const auto [first, isNew] = fileOfNode.emplace((*node)->name, file.name);
        if (!isNew) refuse("--like: Nodes in {} and {} have the same name", first->second, file.name);
        http::addValue(query, "like", (*node)->name);
      }
      if (fileOfNode.size() == before) refuse("--like: {} holds no Node", file.name);
    }
  }
}

int runPlan(Command& command, const std::string& kind, const std::string& pricesPath) {
  const Output output = command.options.output;
  if (output == Output::Script && kind == "outage") refuse("--output: an outage has no steps, and so no script");
  if (output == Output::Script && command.isPast()) refuse("--output: a plan for a past moment can't be carried out");
  if (kind != "room" && !command.options.ns.empty()) refuse("--namespace: this plan is about the whole cluster");
  for (const auto& [name, value] : command.query) within("--" + name, [&, &text = value] { nonEmpty(text); });
  command.query["kind"] = kind;
  std::vector<ManifestFile> files;
  addNodeFiles(command.query, files);
  if (!pricesPath.empty()) files.push_back(readPricesFile(pricesPath));
  Options ofCluster = command.options;
  if (const std::string path = std::exchange(ofCluster.schedulerConfig, ""); !path.empty())
    files.push_back(readSchedulerConfigFile(path));

  Source source(ofCluster, command.isPast());
  if (kind == "room") command.query["namespace"] = source.podNamespace();
  const std::string body =
      source.send({"POST", command.target("/api/v1/plans"), {{"content-type", "application/yaml"}}, joinFiles(files)});
  json::Parser parser;
  const json::Value answer = parser.parse(body);
  if (output == Output::Script) {
    print(planScript(answer, command.options.kube));
    showWarnings(answer);
  } else {
    show(body, kind == "outage" ? outageView() : stepView(), output);
  }
  if (output == Output::Table) print(verdictLine(answer, Terminal::detect()));
  return exitCodeOf(body);
}

Command& addKind(Commands& commands, Command& parent, const std::string& kind, const std::string& description) {
  Command& command = commands.add(kind, description, {}, &parent);
  const auto prices = std::make_shared<std::string>();
  command.flags.parsed(
      "--prices", [prices](const std::string& path) { *prices = nonEmpty(path); },
      "File with a PriceList, in place of the cluster's");
  command.addAt();
  command.run = [&command, kind, prices] { return runPlan(command, kind, *prices); };
  return command;
}

void addPositional(Command& command, const std::string& title, const std::string& parameter, const std::string& help) {
  command.flags.parsed(
      title, [&command, parameter](const std::string& value) { http::addValue(command.query, parameter, value); },
      help);
}

}  // namespace

void addPlan(Commands& commands) {
  Command& plan =
      commands.add("plan", "Which nodes can go, what an outage does, or how to upgrade or make room; changes nothing");

  Command& consolidate = addKind(commands, plan, "consolidate", "Which nodes can go together");
  consolidate.addSelector("nodes");
  consolidate.parameter("--headroom", "headroom", "Keep this much of the CPU and of the memory free, such as 20%");
  consolidate.parameter("--survive", "survive", "Keep room for the loss of all nodes with any one value of this label");

  Command& outage = addKind(commands, plan, "outage", "What happens if a zone, a pool or a node goes dark");
  outage.parameter("--by", "by", "The label whose values go dark one at a time; or zone, or node");
  outage.addSelector("nodes");

  Command& replace = addKind(commands, plan, "replace", "The waves of a rolling upgrade of nodes");
  addPositional(replace, "SELECTOR", "replace", "The nodes' labels, or a node's name");
  replace.parameter("--like", "like", "A node, or a file with one, for the new nodes to copy [each old node]");
  replace.parameter("--min-surge", "minSurge", "Add at least so many nodes in each wave, to need fewer waves");

  Command& room = addKind(commands, plan, "room", "The fewest evictions that let a Pending pod run");
  room.parameter("POD", "for", "The pod as NAMESPACE/NAME, or a workload as KIND/NAME");

  Command& nodes = addKind(commands, plan, "nodes", "The cheapest mix of new nodes for what is Pending");
  nodes.repeatedParameter("--like", "like", "A type of node: a file with Nodes, or a node's name");
  addPositional(nodes, "FILE", "like", "More types");
  const bool& wholeCluster = nodes.toggle("--whole-cluster", "For all pods, in place of today's nodes");
  nodes.addSelector("nodes");
  nodes.run = [&nodes, &wholeCluster, run = nodes.run] {
    if (wholeCluster) nodes.query["wholeCluster"] = "true";
    return run();
  };
}

}  // namespace allot::cli
