#include <map>

#include "cli/commands/command.h"
#include "cli/session/manifests.h"

namespace allot::cli {
namespace {

using enum Column::Kind;

/// Adds a row for each subset and node in the workload's list `action`, with the number of its pods there.
void addCountedRows(Table& table, const json::Value& workload, const std::string& name, const char* action, Tone tone) {
  using SubsetAndNode = std::pair<std::string, std::string>;
  std::vector<SubsetAndNode> inOrder;
  std::map<SubsetAndNode, int64_t> counts;
  for (const auto& pod : workload[action].items()) {
    const std::string subset = pod["subset"].string();
    const SubsetAndNode key(subset, pod["node"].string());
    if (!counts.contains(key)) inOrder.push_back(key);
    ++counts[key];
    if (!pod["reasons"]) continue;
    const std::string where = subset.empty() ? "" : " in subset " + subset;
    table.notes.push_back(fmt::format("{} stays Pending{}: {}.", name, where, reasonsText(pod["reasons"])));
  }
  for (const SubsetAndNode& key : inOrder) {
    table.rows.push_back({name, {action, tone}, std::to_string(counts[key]), key.first, key.second});
  }
}

void addRows(Table& table, const json::Value& workload, const std::string& name) {
  const size_t before = table.rows.size();
  for (const auto& pod : workload["remove"].items()) {
    table.rows.push_back(
        {name, {"remove", Tone::Warning}, "1", pod["subset"].text(), pod["node"].text(), pod["pod"].text()});
  }
  addCountedRows(table, workload, name, "add", Tone::Good);
  addCountedRows(table, workload, name, "pending", Tone::Bad);
  if (table.rows.size() == before) table.rows.push_back({name, {"no change", Tone::Dim}, "0"});
  if (workload["max"])
    table.notes.push_back(fmt::format("{}: {} more fit. Then: {}.", name, *workload["max"].integer(),
                                      reasonsText(workload["limitedBy"])));
}

std::string placementTable(const json::Value& items, const Terminal& terminal) {
  Table table{{{"WORKLOAD", Name}, {"ACTION"}, {"PODS", Number}, {"SUBSET", Name}, {"NODE", Name}, {"POD", Name}}};
  for (const auto& it : items.items())
    addRows(table, it,
            fmt::format("{}/{}/{}", it["namespace"].text(), lowercase(it["kind"].text()), it["name"].text()));
  return render(table, terminal);
}

std::string verdictOf(const json::Value& answer, bool asksForNodes, const Terminal& terminal) {
  std::string text;
  for (const auto& blocker : answer["blockers"].items()) {
    text +=
        wrap(fmt::format("{} blocks the drain: {}.", blocker["object"].text(), blocker["reason"].text()), "", terminal);
  }
  if (answer["drained"] && answer["fits"].boolean())
    text += fmt::format("{} can be drained.\n", counted(std::ssize(answer["drained"].items()), "node"));
  if (answer["nodesNeeded"])
    text += fmt::format("It takes {} like that for nothing to stay Pending.\n",
                        counted(*answer["nodesNeeded"].integer(), "new node"));
  if (asksForNodes && !answer["nodesNeeded"]) text += "No number of such nodes would do.\n";
  return text.empty() ? text : "\n" + text;
}

std::string placementCsv(const json::Value& items) {
  std::string text = "namespace,kind,name,action,pod,node,subset\n";
  for (const auto& workload : items.items()) {
    std::string head = csvRows({"namespace kind name"}, workload);
    head.pop_back();
    for (const auto* action : {"remove", "add", "pending"}) {
      for (const auto& pod : workload[action].items())
        text += fmt::format("{},{},{}", head, action, csvRows({"pod node subset"}, pod));
    }
  }
  return text;
}

/// If `--like` names a file, that file is sent along with the workloads, and the query names the Node in it.
void addTemplateNode(http::Query& query, std::vector<ManifestFile>& files) {
  if (!query.contains("like") || !exists(query["like"])) return;
  ManifestFile file = std::move(readManifestFiles({query["like"]}).at(0));
  const auto& objects = file.documents.objects;
  if (objects.size() != 1 || !std::holds_alternative<NodePtr>(objects[0]))
    refuse("--like: {} must hold one Node", file.name);
  query["like"] = std::get<NodePtr>(objects[0])->name;
  files.push_back(std::move(file));
}

}  // namespace

void addPlace(Commands& commands) {
  Command& command = commands.add("place", "Where the pods of a manifest would go, or why not; changes nothing");
  const std::string& path = command.text("FILE", "Pods and workloads, in a file, a folder or -");
  command.parameter("--workload", "workload", "One that the cluster has, in place of FILE: KIND/NAME or NAME");
  command.parameter("--replicas", "replicas", "In place of each workload's own");
  command.parameter("--strategy", "strategy", "least-requested, which spreads, or most-requested, which packs");
  const bool& max = command.toggle("--max", "How many more fit, and what runs out first");
  command.parameter("--drain", "drain", "First take this node, or those with these labels, away");
  command.parameter("--like", "like", "A node, or a file with one: how many such are needed");
  command.parameter("--add-nodes", "addNodes", "Add so many of those, not as many as are needed");
  command.addAt();
  command.run = [&] {
    auto files = path.empty() ? std::vector<ManifestFile>() : readManifestFiles({path});
    for (const ManifestFile& file : files) {
      for (const Manifest& manifest : file.documents.objects) {
        if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}: {}", file.name, error);
      }
    }
    addTemplateNode(command.query, files);
    if (max) command.query["max"] = "true";
    const std::string body = Source(command.options, command.isPast())
                                 .send({"POST",
                                        command.target("/api/v1/placements"),
                                        {{"content-type", "application/yaml"}},
                                        joinFiles(files)});
    const auto verdict = [&](const json::Value& answer, const Terminal& terminal) {
      return verdictOf(answer, command.query.contains("like") && !max, terminal);
    };
    show(body,
         {.text = placementTable, .whenEmpty = "No pod would move.", .footer = verdict, .customCsv = placementCsv},
         command.options.output);
    return exitCodeOf(body);
  };
}

}  // namespace allot::cli
