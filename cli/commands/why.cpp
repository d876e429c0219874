#include <algorithm>
#include <array>

#include "cli/commands/command.h"
#include "cli/contexts/show.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

constexpr size_t kShownNodes = 15;
constexpr size_t kShownWorkloads = 10;
constexpr size_t kShownPods = 5;

struct KindNames {
  std::string_view kind;
  std::string_view shortName;
};
constexpr std::array<KindNames, 11> kKindNames{{{"Pod", "po"},
                                                {"Deployment", "deploy"},
                                                {"StatefulSet", "sts"},
                                                {"DaemonSet", "ds"},
                                                {"ReplicaSet", "rs"},
                                                {"ReplicationController", "rc"},
                                                {"Job", "vcjob"},
                                                {"CronJob", "cj"},
                                                {"Rollout", "ro"},
                                                {"CloneSet", "clone"},
                                                {"DeploymentConfig", "dc"}}};

/// The kind that kubectl would take `word` for, as it takes "deploy" or "deployments.apps". Empty for any other word.
std::string kindNamedBy(const std::string& word) {
  const std::string resource = lowercase(word.substr(0, word.find('.')));
  for (const KindNames& names : kKindNames) {
    const std::string singular = lowercase(names.kind);
    if (resource == singular || resource == singular + "s" || resource == names.shortName)
      return std::string(names.kind);
  }
  return "";
}

std::string missingOn(const json::Value& node) {
  std::vector<std::string> parts;
  for (const auto& [resource, amount] : node["missing"].members())
    parts.push_back(fmt::format("{} {}", amountCell(resource, amount).text, resource));
  return join(parts, ", ");
}

std::string podsInTheWay(const json::Value& node) {
  constexpr size_t kShownCulprits = 2;
  std::vector<std::string> pods = node["blockedBy"].strings();
  for (const std::string& nominee : node["heldFor"].strings()) pods.insert(pods.begin(), nominee + " (nominated)");
  if (pods.size() <= kShownCulprits) return join(pods, ", ");
  pods.resize(kShownCulprits);
  return join(pods, ", ") + " and others";
}

std::string nodeTable(const json::Value& items, const Terminal& terminal) {
  Table table{{{"NODE", Column::Kind::Name}, {"IN THE WAY"}, {"MISSING"}, {"OTHER PODS"}}};
  const auto nodes = items.items();
  for (size_t i = 0; i < std::min(nodes.size(), kShownNodes); ++i) {
    const auto obstacles = nodes[i]["obstacles"].strings();
    table.rows.push_back({textCell(nodes[i]["node"]),
                          obstacles.empty() ? Cell("nothing", Tone::Good) : Cell(obstacles[0]), missingOn(nodes[i]),
                          podsInTheWay(nodes[i])});
    for (size_t more = 1; more < obstacles.size(); ++more) table.rows.push_back({"", obstacles[more]});
  }
  if (nodes.size() > kShownNodes)
    table.notes.push_back(
        fmt::format("These are the nearest {} of {} nodes; -o json has all.", kShownNodes, nodes.size()));
  return render(table, terminal) + "\n";
}

std::string whatIsUnknown(const json::Value& answer, const Terminal& terminal) {
  if (answer["verdict"].text() != "unknown") return "";
  std::string text = "Allot can't tell:\n";
  for (const auto& gap : answer["unknown"].items()) text += wrap(gap["text"].text(), "  ", terminal);
  return text;
}

std::string noteOfLimits(const json::Value& answer, const Terminal& terminal) {
  if (!answer["limited"].boolean()) return "";
  return wrap("Your rights are limited, so this leaves out nodes, other namespaces and most advice.", "", terminal);
}

std::string conclusion(const json::Value& answer, const Terminal& terminal) {
  std::string text = answer["summary"] ? wrap(answer["summary"].text(), "", terminal) : "";
  for (const std::string& detail : answer["details"].strings()) text += wrap(detail, "", terminal);
  if (answer["subset"]) text += wrap("Its policy holds it to subset " + answer["subset"].string() + ".", "", terminal);
  if (answer["change"]) text += wrap("Smallest change: " + answer["change"].string() + ".", "", terminal);
  if (answer["verdict"]) text += "Verdict: " + printable(answer["verdict"].text()) + "\n";
  text += whatIsUnknown(answer, terminal) + noteOfLimits(answer, terminal);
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

/// Such as "Deployment shop/web: web-a, web-b and 3 more".
std::string stuckWorkloadLine(const json::Value& workload) {
  std::string name =
      fmt::format("{} {}/{}", workload["kind"].text(), workload["namespace"].text(), workload["name"].text());
  std::vector<std::string> pods = workload["pods"].strings();
  const int64_t count = workload["count"].integer().value_or(0);
  if (pods.empty()) return fmt::format("{}: {} not created", name, counted(count, "pod"));
  if (workload["kind"].text() == "Pod") return name;
  pods.resize(std::min(pods.size(), kShownPods));
  const int64_t more = count - std::ssize(pods);
  return fmt::format("{}: {}{}", name, join(pods, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string stuckGroupText(const json::Value& group, const Terminal& terminal) {
  const bool isCertain = group["verdict"].text() == "no";
  std::string heading = fmt::format("{}{}: {}", counted(group["count"].integer().value_or(0), "pod"),
                                    isCertain ? "" : ", perhaps", group["text"].text());
  if (const std::string subject = group["subject"].string(); !contains(heading, subject))
    heading += " (" + subject + ")";
  std::string text = paint({heading, isCertain ? Tone::Bad : Tone::Warning}, terminal) + "\n";

  const auto workloads = group["workloads"].items();
  for (size_t i = 0; i < std::min(workloads.size(), kShownWorkloads); ++i) {
    const json::Value& workload = workloads[i];
    text += wrap(stuckWorkloadLine(workload), "  ", terminal) + wrap(workload["summary"].text(), "    ", terminal);
    for (const std::string& detail : workload["details"].strings()) text += wrap(detail, "    ", terminal);
    if (workload["change"]) text += wrap("Smallest change: " + workload["change"].string() + ".", "    ", terminal);
  }
  if (workloads.size() > kShownWorkloads) {
    text += fmt::format("  And {}; -o json and -o csv have all.\n",
                        counted(static_cast<int64_t>(workloads.size() - kShownWorkloads), "more workload"));
  }
  return text;
}

std::string stuckText(const json::Value& items, const Terminal& terminal) {
  std::vector<std::string> groups;
  for (const auto& group : items.items()) groups.push_back(stuckGroupText(group, terminal));
  return join(groups, "\n");
}

std::string stuckConclusion(const json::Value& answer, const Terminal& terminal) {
  std::string text = answer["verdict"].text() == "yes" ? "Nothing is stuck.\n" : whatIsUnknown(answer, terminal);
  if (const json::Value rollout = answer["rollout"]; rollout && !rollout["stuck"].boolean()) {
    text += fmt::format("A rollout has updated {} of {}.\n", rollout["updated"].scalar(),
                        counted(rollout["replicas"].integer().value_or(0), "pod"));
  }
  if (!answer["items"].items().empty()) text += noteOfLimits(answer, terminal);
  return text.empty() || answer["items"].items().empty() ? text : "\n" + text;
}

std::string stuckCsv(const json::Value& items) {
  std::string text = "code,subject,verdict,namespace,kind,name,count,pods,summary,change\n";
  for (const auto& group : items.items()) {
    for (const auto& workload : group["workloads"].items()) {
      std::vector<std::string> fields;
      for (const char* key : {"code", "subject", "verdict"}) fields.push_back(csvField(group[key].text()));
      for (const char* key : {"namespace", "kind", "name", "count"}) fields.push_back(csvField(workload[key].scalar()));
      fields.push_back(csvField(join(workload["pods"].strings(), " ")));
      for (const char* key : {"summary", "change"}) fields.push_back(csvField(workload[key].text()));
      text += join(fields, ",") + "\n";
    }
  }
  return text;
}

View stuckView() { return {.text = stuckText, .footer = stuckConclusion, .customCsv = stuckCsv}; }

int showStuckInContexts(const Command& command) {
  const auto question = [&](Source& source) { return source.send({.target = command.target("/api/v1/why")}); };
  return showContexts(command.options, command.isPast(), question, stuckView(), exitCodeOf);
}

class WhyCommand {
 public:
  explicit WhyCommand(const Command& command) : command_(command), source_(command.options, command.isPast()) {}

  int run(const std::string& subject) {
    if (subject.empty()) return showStuck(source_.podNamespace(), "");
    const std::string ns = source_.podNamespace().empty() ? "default" : source_.podNamespace();
    const size_t slash = subject.find('/');
    if (slash == std::string::npos) return showPod(ns, subject);
    const std::string prefix = subject.substr(0, slash);
    const std::string name = subject.substr(slash + 1);
    if (prefix.empty() || name.empty()) refuse("{} must be NAMESPACE/POD or KIND/NAME", quote(subject));

    const std::string kind = kindNamedBy(prefix);
    if (kind.empty()) return showPodOrOtherKind(prefix, name, ns);
    // A namespace may be named like a kind. As in kubectl, "pod/NAME" always gives the kind.
    if (prefix != "pod" && hasPod(prefix, name)) return showPod(prefix, name);
    return kind == "Pod" ? showPod(ns, name) : showStuck(ns, kind + "/" + name);
  }

 private:
  std::string get(const std::string& path, http::Query query = {}, const std::string& onlyNamespace = {}) {
    query.insert(command_.query.begin(), command_.query.end());
    return source_.send({.target = http::makeTarget(path, query)}, onlyNamespace);
  }

  /// A cluster is asked only for the pods of the query's namespace, which is quick.
  bool listsAny(const std::string& path, const http::Query& query) {
    try {
      json::Parser parser;
      const std::string body = get(path, query, query.at("namespace"));
      return !parser.parse(body)["items"].items().empty();
    } catch (const Error& error) {
      if (error.fault() != Fault::Forbidden && error.fault() != Fault::NotFound) throw;
      return false;
    }
  }

  int showPod(const std::string& ns, const std::string& name) {
    const std::string body =
        get(fmt::format("/api/v1/namespaces/{}/pods/{}/why", http::escape(ns), http::escape(name)));
    show(body, {.text = nodeTable, .footer = conclusion, .customCsv = nodeCsv}, command_.options.output);
    return exitCodeOf(body);
  }

  int showStuck(const std::string& ns, const std::string& workload) {
    const std::string body = get("/api/v1/why", {{"namespace", ns}, {"workload", workload}});
    show(body, stuckView(), command_.options.output);
    return exitCodeOf(body);
  }

  /// Any kind may own pods, as a RayCluster does. Where neither reading finds anything, the pod's error is the answer.
  int showPodOrOtherKind(const std::string& prefix, const std::string& name, const std::string& ns) {
    try {
      return showPod(prefix, name);
    } catch (const Error& noPod) {
      if (noPod.fault() != Fault::NotFound || !hasWorkload(ns, prefix + "/" + name)) throw;
    }
    return showStuck(ns, prefix + "/" + name);
  }

  bool hasPod(const std::string& ns, const std::string& name) {
    return listsAny("/api/v1/pods", {{"namespace", ns}, {"pod", name}});
  }

  bool hasWorkload(const std::string& ns, const std::string& workload) {
    return listsAny("/api/v1/workloads", {{"namespace", ns}, {"workload", workload}});
  }

  const Command& command_;
  Source source_;
};

}  // namespace

void addWhy(Commands& commands) {
  Command& command = commands.add("why", "What is stuck and why, and the smallest change that would let it run");
  const std::string& subject = command.text(
      "POD", "NAMESPACE/NAME, or with -n NAME or a workload such as deployment/web. Without it, give -A or -n");
  command.addAt();
  command.run = [&] {
    if (subject.empty() && !command.options.allNamespaces && command.options.ns.empty()) {
      refuse("give the pod, as NAMESPACE/NAME, or a workload, as KIND/NAME; or -A or -n for all that is stuck");
    }
    if (!command.options.namesContexts()) return WhyCommand(command).run(subject);
    if (!subject.empty()) refuse("a pod or a workload is in one cluster: give --context, or leave it out");
    return showStuckInContexts(command);
  };
}

}  // namespace allot::cli
