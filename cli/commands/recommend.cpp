#include "cli/commands/command.h"
#include "cli/sizing/patches.h"
#include "cli/sizing/table.h"
#include "cli/sizing/write.h"

namespace allot::cli {
namespace {

struct RecommendFlags {
  bool patch = false, why = false, requestsOnly = false, countNodes = false;
  std::vector<std::string> write;
  remote::Store prometheus;
};

void declarePrometheus(Flags& flags, remote::Store& store) {
  flags.parsed(
      "--prometheus", [&store](const std::string& url) { store.read = remote::parseUrl(nonEmpty(url)); },
      "Read the use from this Prometheus, and need no aggregator");
  flags.parsed(
      "--prometheus-labels",
      [&store](const std::string& list) {
        for (const auto label : split(list, ',')) store.labels.insert(remote::parseLabel(trim(label)));
      },
      "Labels that tell this cluster's series from others' there, such as cluster=prod");
  flags.text("--prometheus-token-file", store.credentials.tokenFile, "File that holds its bearer token");
  flags.list("--prometheus-header", store.headers, "A header for each request to it, such as X-Scope-OrgID:prod");
  flags.text("--prometheus-ca-file", store.credentials.caFile, "PEM file with the authority of its certificate");
}

std::string askForRecommendations(const Command& command, const RecommendFlags& given) {
  Options options = command.options;
  if (given.prometheus.read) {
    if (!options.server.empty()) refuse("--prometheus needs no aggregator: leave out --server");
    if (command.isPast()) refuse("--at: only an aggregator knows the past, so leave out --prometheus");
    options.prometheus = given.prometheus;
    options.direct = !options.namesFiles();
  }
  return Source(options, !options.prometheus).send({.target = command.target("/api/v1/recommendations")});
}

int printPatches(const std::string& body, const Options& options, const RecommendFlags& given) {
  json::Parser parser;
  const json::Value answer = parser.parse(body), workloads = answer["workloads"];
  if (!workloads) refuse("this aggregator doesn't check its patches, so they could do harm; upgrade it");
  bool isWhole = true;
  if (!given.write.empty()) {
    const WrittenManifests written = within("--write", [&] { return writeIntoManifests(given.write, workloads); });
    for (const std::string& line : written.lines) print(printable(line) + "\n");
    if (written.lines.empty()) fmt::print(stderr, "There is nothing to change.\n");
    isWhole = written.isWhole;
  } else if (given.patch) {
    print(patchCommands(workloads, options.kube));
  } else {
    print(options.output == Output::Helm ? helmBlocks(workloads, answer["items"]) : kustomizePatches(workloads));
  }
  show(body,
       {.text = [](const json::Value& /*items*/, const Terminal& /*terminal*/) { return ""; },
        .whenEmpty = "No workloads."},
       Output::Table);
  return isWhole ? kExitYes : kExitNo;
}

int runRecommend(Command& command, const RecommendFlags& given, bool watching) {
  const Output output = command.options.output;
  if (given.requestsOnly) command.query["requestsOnly"] = "true";
  if (given.countNodes) command.query["countNodes"] = "true";
  const bool writes = !given.write.empty(), printsYaml = output == Output::Kustomize || output == Output::Helm;
  if (writes && (given.patch || watching || output != Output::Table))
    refuse("--write goes with none of --patch, --watch and --output");
  if (printsYaml && (given.patch || watching)) refuse("--output: patches go with neither --patch nor --watch");
  if (writes || printsYaml || (given.patch && output == Output::Table))
    return printPatches(askForRecommendations(command, given), command.options, given);

  const View view = recommendationView(given.why || command.query.contains("workload"));
  if (watching) watch([&] { return askForRecommendations(command, given); }, view, output);
  show(askForRecommendations(command, given), view, output);
  return kExitYes;
}

}  // namespace

void addRecommend(Commands& commands) {
  Command& command =
      commands.add("recommend", "Requests and limits for each workload's containers, from their history");
  const auto given = std::make_shared<RecommendFlags>();
  command.parameter("NAME,--workload", "workload", "Only this one: KIND/NAME or NAME");
  command.addSelector("workloads that have pods");
  command.parameter("--node", "node", "Only workloads with a pod on this node");
  command.parameter("--window", "window", "How far back to look [7d]");
  command.parameter("--min-history", "minHistory", "With less history than this, recommend nothing [24h]");
  command.parameter("--risk", "risk", "low, normal or high: how often use may pass a request [normal]");
  command.flags.toggle("--requests-only", given->requestsOnly, "Leave the limits as they are");
  command.parameter("--min-change", "minChange", "Leave out changes that are smaller than this [10%]");
  command.flags.toggle("--why", given->why, "Give the reason for each figure, as with NAME");
  command.flags.toggle("--count-nodes", given->countNodes, "Count the nodes that could then go, even of more than 200");
  command.parameter("--limit", "limit", "At most so many workloads [500]");
  command.parameter("--continue", "continue", "Go on from the page before");
  command.flags.toggle("--patch", given->patch, "Print the kubectl commands that would apply them; changes nothing");
  command.flags.list("--write", given->write, "Edit the manifests in this file or folder");
  declarePrometheus(command.flags, given->prometheus);
  command.addAt();
  const bool& watching = command.toggle("-w,--watch", "Show it again every two seconds");
  command.run = [&command, given, &watching] { return runRecommend(command, *given, watching); };
}

}  // namespace allot::cli
