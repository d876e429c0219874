#include "cli/commands/command.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

constexpr size_t kShownNodes = 15;

std::string missingOn(const json::Value& node) {
  std::vector<std::string> parts;
  for (const auto& [resource, amount] : node["missing"].members())
    parts.push_back(fmt::format("{} {}", amountCell(resource, amount).text, resource));
  return join(parts, ", ");
}

std::string nodeTable(const json::Value& items, const Terminal& terminal) {
  Table table{{{"NODE", Column::Kind::Name}, {"IN THE WAY"}, {"MISSING"}}};
  const auto nodes = items.items();
  for (size_t i = 0; i < std::min(nodes.size(), kShownNodes); ++i) {
    const auto obstacles = nodes[i]["obstacles"].strings();
    table.rows.push_back({textCell(nodes[i]["node"]),
                          obstacles.empty() ? Cell("nothing", Tone::Good) : Cell(obstacles[0]), missingOn(nodes[i])});
    for (size_t more = 1; more < obstacles.size(); ++more) table.rows.push_back({"", obstacles[more]});
  }
  if (nodes.size() > kShownNodes)
    table.notes.push_back(
        fmt::format("These are the nearest {} of {} nodes; -o json has all.", kShownNodes, nodes.size()));
  return render(table, terminal) + "\n";
}

std::string conclusion(const json::Value& answer, const Terminal& terminal) {
  std::string text = wrap(answer["summary"].text(), "", terminal);
  if (answer["subset"]) text += wrap("Its policy holds it to subset " + answer["subset"].string() + ".", "", terminal);
  if (answer["change"]) text += wrap("Smallest change: " + answer["change"].string() + ".", "", terminal);
  if (!answer["events"].items().empty()) text += "\nEvents:\n";
  for (const auto& event : answer["events"].items()) {
    text += wrap(fmt::format("{} ({}): {}", event["reason"].text(), event["source"].text(), event["message"].text()),
                 "  ", terminal);
  }
  return text;
}

std::string nodeCsv(const json::Value& items) {
  std::string text = "node,fits,obstacles,missing\n";
  for (const auto& node : items.items()) {
    text += fmt::format("{},{},{},{}\n", csvField(node["node"].text()), node["fits"].boolean(),
                        csvField(join(node["obstacles"].strings(), "; ")), csvField(missingOn(node)));
  }
  return text;
}

}  // namespace

void addWhy(Commands& commands) {
  Command& command = commands.add("why", "Why a pod is Pending, and the smallest change that would let it run");
  const std::string& pod = command.text("POD", "NAMESPACE/NAME, or NAME with -n");
  command.addAt();
  command.run = [&] {
    if (pod.empty()) refuse("give the pod, as NAMESPACE/NAME");
    Source source(command.options, command.isPast());
    const size_t slash = pod.find('/');
    const std::string name = slash == std::string::npos ? pod : pod.substr(slash + 1);
    // As in kubectl, "pod/NAME" gives the kind, and not a namespace.
    const bool hasNamespace = slash != std::string::npos && !pod.starts_with("pod/");
    std::string ns = hasNamespace ? pod.substr(0, slash) : source.podNamespace();
    if (ns.empty()) ns = "default";
    const std::string path = fmt::format("/api/v1/namespaces/{}/pods/{}/why", http::escape(ns), http::escape(name));
    const std::string body = source.send({.target = http::makeTarget(path, command.query)});
    show(body, {.text = nodeTable, .footer = conclusion, .customCsv = nodeCsv}, command.options.output);
    return exitCodeOf(body);
  };
}

}  // namespace allot::cli
