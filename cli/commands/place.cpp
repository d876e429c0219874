#include <algorithm>
#include <set>

#include "cli/commands/command.h"
#include "cli/print/placement.h"
#include "cli/print/placement_comment.h"
#include "cli/session/manifests.h"
#include "cli/session/verdict.h"
#include "core/model/kinds/schedule.h"
#include "core/model/notice_codes.h"
#include "shared/http/query.h"

namespace allot::cli {
namespace {

/// What `place` sends as the request's body.
struct Upload {
  std::vector<ManifestFile> files;
  Notices notices;  ///< About what is missing from `files`, which the route can't know.
};

Upload readUpload(const std::vector<std::string>& paths, const std::vector<std::string>& kustomizations) {
  const InputFiles input = findInput(paths, kustomizations);
  Upload upload{.notices = input.notices};
  for (const InputFile& found : input.files) {
    if (found.inKustomization) continue;  // Without its patches, it would be placed as it is never applied.
    const ManifestFile& file = upload.files.emplace_back(readManifestFile(found));
    for (const Manifest& manifest : file.documents.objects) {
      if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}: {}", file.name, error);
    }
    if (auto empty = noticeIfEmpty(found, file.text, file.documents)) upload.notices.push_back(std::move(*empty));
  }
  const bool anyObject = std::ranges::any_of(upload.files, &Documents::holdsObjects, &ManifestFile::documents);
  if (!anyObject && !upload.files.empty() && std::ranges::none_of(upload.notices, isGapInInput) &&
      gapsWithin(upload.files).empty()) {
    upload.notices.push_back(noticeOfEmptyInput(upload.files.front().name));
  }
  return upload;
}

bool holdsWorkload(const ManifestFile& file) {
  return std::ranges::any_of(file.documents.objects, [](const Manifest& it) {
    // An HPA stands for its target.
    if (const auto* object = std::get_if<std::shared_ptr<Object>>(&it)) return as<Hpa>(**object) != nullptr;
    return std::holds_alternative<Workload>(it) || std::holds_alternative<UnadmittedPod>(it) ||
           std::holds_alternative<PodPtr>(it);
  });
}

/// Where `--like` names a file, that file is sent along with the workloads, and the query names the Node in it.
void addTemplateNodes(http::Query& query, Upload& upload) {
  const std::vector<std::string> given = http::valuesOf(query, "like");
  query.erase("like");
  ByName<std::string> fileOfNode;
  for (std::string name : given) {
    if (exists(name) && !isDirectory(name)) {
      const ManifestFile& file = upload.files.emplace_back(readManifestFile({.path = name}));
      const auto& objects = file.documents.objects;
      if (objects.size() != 1 || !std::holds_alternative<NodePtr>(objects[0]))
        refuse("--like: {} must hold one Node", file.name);
      name = std::get<NodePtr>(objects[0])->name;
      const std::string& first = fileOfNode.emplace(name, file.name).first->second;
      if (first != file.name) refuse("--like: the Nodes in {} and {} have the same name", first, file.name);
    }
    http::addValue(query, "like", name);
  }
}

/// An aggregator whose answer has no verdict checks less, and may pass over a part of the question.
Notices noticesOfOlderAggregator(const Command& command, const Upload& upload) {
  Notices notices = gapsWithin(upload.files);
  const auto noteIgnored = [&](std::string_view what) {
    notices.push_back({notice::kNotModelled, std::nullopt, fmt::format("the aggregator is too old for {}", what)});
  };
  for (const std::string name : {"drain", "like", "workload"}) {
    if (http::valuesOf(command.query, name).size() > 1) noteIgnored("more than one --" + name);
  }
  if (command.query.contains("hpaMax")) noteIgnored("--hpa-max");
  if (!command.options.schedulerConfig.empty()) noteIgnored("--scheduler-config");
  return notices;
}

bool hasVerdict(const std::string& body) {
  json::Parser parser;
  return static_cast<bool>(parser.parse(body)["verdict"]);
}

/// The namespace that every workload of the files names, if they name one. An aggregator checks the caller's rights in
/// the request's namespace, so that must be the workloads'.
std::optional<std::string> commonNamespace(const Upload& upload) {
  std::set<std::string> namespaces;
  for (const ManifestFile& file : upload.files) {
    for (const Manifest& manifest : file.documents.objects) {
      if (const auto* workload = std::get_if<Workload>(&manifest)) namespaces.insert(workload->meta.ns);
      if (const auto* pod = std::get_if<UnadmittedPod>(&manifest)) namespaces.insert(pod->pod.ns);
      if (const auto* object = std::get_if<std::shared_ptr<Object>>(&manifest)) namespaces.insert((*object)->meta.ns);
    }
  }
  namespaces.erase("");
  // The files were read with "default" in place of a missing namespace.
  if (namespaces.size() != 1 || namespaces.contains("default")) return std::nullopt;
  return *namespaces.begin();
}

std::string askWherePodsGo(Command& command, Upload upload) {
  const auto isGiven = [&](std::string_view name) { return command.query.contains(name); };
  const bool asksAboutCluster = isGiven("workload") || isGiven("drain") || isGiven("like") || isGiven("hpaMax");
  if (!asksAboutCluster && std::ranges::none_of(upload.files, holdsWorkload)) {
    Notices notices = upload.notices;
    for (Notice& gap : gapsWithin(upload.files)) notices.push_back(std::move(gap));
    if (std::ranges::any_of(notices, isGapInInput)) return unknownAnswer(notices);
    refuse("there is no pod or workload to place");
  }
  addTemplateNodes(command.query, upload);

  // These two are a part of the question, and not of the cluster that it is about.
  Options ofCluster = command.options;
  ofCluster.kustomizations.clear();
  if (const std::string path = std::exchange(ofCluster.schedulerConfig, ""); !path.empty())
    upload.files.push_back(readSchedulerConfigFile(path));
  Source source(ofCluster, command.isPast());
  // `kubectl apply` puts an object that names no namespace into the context's.
  command.query["namespace"] = command.options.ns.empty() ? source.podNamespace() : command.options.ns;
  if (const auto ns = commonNamespace(upload); ns && !asksAboutCluster) command.query["namespace"] = *ns;
  const std::string body = source.send(
      {"POST", command.target("/api/v1/placements"), {{"content-type", "application/yaml"}}, joinFiles(upload.files)});

  if (!hasVerdict(body)) {
    fmt::print(stderr,
               "warning: the aggregator is older than this program, and checks less; upgrade it to rely on a yes\n");
    for (Notice& lost : noticesOfOlderAggregator(command, upload)) upload.notices.push_back(std::move(lost));
  }
  return withNotices(body, upload.notices);
}

void showPlacement(const std::string& body, Output output) {
  if (output == Output::Json) return print(body);
  json::Parser parser;
  const json::Value answer = parser.parse(body);
  if (output == Output::Markdown) {
    print(placementComment(answer));
    return showWarnings(answer);
  }
  const bool isUnknown = answer["verdict"].text() == "unknown";
  show(body,
       {.text = placementTable,
        .whenEmpty = isUnknown ? "" : "No pod would move.",
        .footer = placementFooter,
        .customCsv = placementCsv},
       output);
  // It comes after the warnings, so that it is the last line on a terminal too.
  if (output == Output::Table) print(verdictLine(answer, Terminal::detect()));
}

}  // namespace

void addPlace(Commands& commands) {
  Command& command = commands.add("place", "Where the pods of a manifest would go, or why not; changes nothing");
  const auto paths = std::make_shared<std::vector<std::string>>();
  command.flags.parsed(
      "FILE", [paths](const std::string& path) { paths->push_back(nonEmpty(path)); },
      "Pods and workloads, in a file, a folder or -; or give -k");
  const auto& workloads = command.repeatedParameter("--workload", "workload",
                                                    "One that the cluster has, in place of FILE: KIND/NAME or NAME");
  command.parameter("--replicas", "replicas", "In place of each workload's own");
  command.parameter("--strategy", "strategy", "least-requested, which spreads, or most-requested, which packs");
  const bool& max = command.toggle("--max", "How many more fit, and what runs out first");
  const bool& hpaMax = command.toggle("--hpa-max", "With each HorizontalPodAutoscaler at its maxReplicas");
  const auto& drains =
      command.repeatedParameter("--drain", "drain", "First take this node, or those with these labels, away");
  const auto& likes =
      command.repeatedParameter("--like", "like", "A node, or a file with one: how many such are needed");
  command.parameter("--add-nodes", "addNodes", "Add so many of those, not as many as are needed");
  command.addAt();
  command.run = [&, paths] {
    for (const std::string& name : workloads) within("--workload", [&] { nonEmpty(name); });
    for (const std::string& name : drains) within("--drain", [&] { nonEmpty(name); });
    for (const std::string& name : likes) within("--like", [&] { nonEmpty(name); });
    if (const std::string* count = lookup(command.query, "replicas")) within("--replicas", [&] { nonEmpty(*count); });
    if (max) command.query["max"] = "true";
    if (hpaMax) command.query["hpaMax"] = "true";
    const std::string body = askWherePodsGo(command, readUpload(*paths, command.options.kustomizations));
    showPlacement(body, command.options.output);
    return exitCodeOf(body);
  };
}

}  // namespace allot::cli
