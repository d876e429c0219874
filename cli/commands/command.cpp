#include "cli/commands/command.h"

#include <algorithm>
#include <array>

#include "cli/contexts/show.h"
#include "shared/base/log.h"
#include "shared/http/query.h"

namespace allot::cli {
namespace {

constexpr std::string_view kCommandsWithVerdict[] = {"place", "why", "forecast", "findings", "plan"};

void checkContextsFit(const Command& command) {
  static const std::vector<std::string> kCommands{"nodes",   "cluster",  "pods", "namespaces", "workloads",
                                                  "cgroups", "findings", "ooms", "why"};
  if (std::ranges::count(kCommands, command.commandName) == 0)
    refuse("--contexts and --all-contexts work only with {}; give --context", join(kCommands, ", "));
  if (command.query.contains("continue")) refuse("--continue is for one cluster: give --context");
}

}  // namespace

void Command::parameter(const std::string& names, const std::string& name, const std::string& help) {
  flags.parsed(
      names, [this, name](const std::string& value) { query[name] = value; }, help);
}

const std::vector<std::string>& Command::repeatedParameter(const std::string& names, const std::string& name,
                                                           const std::string& help) {
  flags.list(names, repeated_[name], help);
  return repeated_[name];
}

void Command::collectRepeatedParameters() {
  for (const auto& [name, values] : repeated_) {
    for (const std::string& value : values) http::addValue(query, name, value);
  }
}

const std::string& Command::text(const std::string& names, const std::string& help) {
  flags.text(names, texts_.emplace_back(), help);
  return texts_.back();
}

const bool& Command::toggle(const std::string& names, const std::string& help) {
  flags.toggle(names, toggles_.emplace_back(false), help);
  return toggles_.back();
}

void Command::addSelector(std::string_view what) {
  parameter("-l,--selector", "labelSelector", fmt::format("Only {} with these labels: a=b,c!=d,e in (f,g)", what));
}

void Command::addPaging() {
  parameter("--sort,--sort-by", "sort",
            "name, pods, cpu, memory or RESOURCE.FIGURE; --sort=-cpu.requested is largest first");
  parameter("--limit", "limit", "At most so many");
  parameter("--continue", "continue", "Go on from the page before");
}

void Command::addRange() {
  parameter("--from,--since", "from", "From this time on: RFC 3339, a date, or an age such as 12h");
  parameter("--until", "until", "Before this time");
}

void Command::addAt() { parameter("--at", "at", "As it was at this time: RFC 3339, a date, or an age such as 12h"); }

std::string Command::target(std::string_view path) const {
  http::Query all = query;
  if (!options.allNamespaces) all.emplace("namespace", options.ns);
  return http::makeTarget(path, all);
}

std::shared_ptr<kube::Cluster> Command::cluster() const {
  if (!options.server.empty() || options.namesFiles())
    refuse("this works on a cluster itself: leave out --server, -f and -k");
  auto config = kube::findConfig(options.kube);
  if (!config) refuse("this needs a cluster: give --kubeconfig, or run in a pod");
  return std::make_shared<kube::Cluster>(std::move(*config));
}

void Command::serve(std::string path, Scope scope, View view) {
  addAt();
  const bool& watching = toggle("-w,--watch", "Show it again every two seconds");
  run = [this, &watching, path = std::move(path), scope, view = std::move(view)] {
    const bool needsAggregator = scope == Scope::Aggregator || isPast();
    if (options.namesContexts()) {
      if (watching) refuse("--watch is for one cluster: give --context");
      const auto question = [&](Source& source) {
        http::Query all = query;
        const std::string only = scope == Scope::Pods ? source.podNamespace() : "";
        if (!options.allNamespaces) all["namespace"] = only.empty() ? options.ns : only;
        return source.send({.target = http::makeTarget(path, all)}, only);
      };
      return showContexts(options, needsAggregator, question, view);
    }
    // The process is about to end, and freeing a large cluster's objects would take a good part of its time.
    static Source& source = *new Source(options, needsAggregator);
    const std::string only = scope == Scope::Pods ? source.podNamespace() : "";
    if (!only.empty()) query["namespace"] = only;
    const auto fetch = [&] { return source.send({.target = target(path)}, only); };
    if (watching) watch(fetch, view, options.output);
    show(fetch(), view, options.output);
    return kExitYes;
  };
}

Commands::Commands() : flags_("allot", "What Kubernetes promised, what the kernel enforces, and what is really used.") {
  declareOptions(flags_, options_);
}

Command& Commands::add(const std::string& name, const std::string& description, const std::vector<std::string>& aliases,
                       Command* parent) {
  return commands_.emplace_back(parent == nullptr ? name : parent->commandName + " " + name,
                                (parent == nullptr ? flags_ : parent->flags).command(name, description, aliases),
                                options_);
}

int Commands::run(int argc, const char* const* argv) {
  log::setLevel("error");  // What the libraries would log is in the answer's warnings.
  if (argc <= 1) {
    const std::array<const char*, 2> help{argv[0], "--help"};
    flags_.parse(2, help.data());
    return kExitBadInput;
  }
  if (!flags_.parse(argc, argv)) return kExitYes;  // It has printed the help or the version.
  for (Command& command : commands_) {
    if (!command.run || !command.flags.chosen()) continue;
    if (options_.output == Output::Markdown && command.commandName != "place")
      refuse("--output: only place prints markdown");
    if (options_.output == Output::Script && !command.commandName.starts_with("plan "))
      refuse("--output: only plan prints a script");
    if ((options_.output == Output::Kustomize || options_.output == Output::Helm) && command.commandName != "recommend")
      refuse("--output: only recommend prints patches");
    if (options_.namesContexts()) checkContextsFit(command);
    options_.givesVerdict = std::ranges::count(kCommandsWithVerdict, split(command.commandName, ' ').front()) > 0;
    command.collectRepeatedParameters();
    return command.run();
  }
  refuse("a command is needed; see --help");
}

void setSubject(http::Query& query, const std::string& subject) {
  const size_t slash = subject.find('/');
  const std::string kind = lowercase(subject.substr(0, slash));
  if (kind == "cluster" && slash == std::string::npos) return;
  if (slash == std::string::npos || slash + 1 == subject.size())
    refuse("{} must be KIND/NAME, like node/a, pod/web-0 or deployment/web", quote(subject));
  const std::string name = subject.substr(slash + 1);
  if (kind.empty()) {
    query["cgroup"] = subject;
  } else if (kind == "node" || kind == "pod" || kind == "namespace" || kind == "workload") {
    query[kind] = name;
  } else {
    query["workload"] = kind == "deploy" ? "deployment/" + name : subject;
  }
}

ExitCode exitCodeOf(const std::string& body) {
  json::Parser parser;
  const json::Value answer = parser.parse(body);
  if (!answer["verdict"]) return answer["fits"].boolean() ? kExitYes : kExitNo;
  const std::string_view verdict = answer["verdict"].text();
  if (verdict == "yes") return kExitYes;
  return verdict == "no" ? kExitNo : kExitCantTell;
}

}  // namespace allot::cli
