#include "cli/commands/command.h"

#include <array>

#include "shared/base/log.h"

namespace allot::cli {

void Command::parameter(const std::string& names, const std::string& name, const std::string& help) {
  flags.parsed(
      names, [this, name](const std::string& value) { query[name] = value; }, help);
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
  if (!options.server.empty() || !options.files.empty())
    refuse("this works on a cluster itself: leave out --server and -f");
  auto config = kube::findConfig(options.kube);
  if (!config) refuse("this needs a cluster: give --kubeconfig, or run in a pod");
  return std::make_shared<kube::Cluster>(std::move(*config));
}

void Command::serve(std::string path, Scope scope, View view) {
  addAt();
  const bool& watching = toggle("-w,--watch", "Show it again every two seconds");
  run = [this, &watching, path = std::move(path), scope, view = std::move(view)] {
    // The process is about to end, and freeing a large cluster's objects would take a good part of its time.
    static Source& source = *new Source(options, scope == Scope::Aggregator || isPast());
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
  return commands_.emplace_back((parent == nullptr ? flags_ : parent->flags).command(name, description, aliases),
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
  for (const Command& command : commands_) {
    if (command.run && command.flags.chosen()) return command.run();
  }
  refuse("a command is needed; see --help");
}

ExitCode exitCodeOf(const std::string& body) {
  json::Parser parser;
  return parser.parse(body)["fits"].boolean() ? kExitYes : kExitNo;
}

}  // namespace allot::cli
