#include "cli/sizing/patches.h"

#include "aggregator/cluster/decode/sizing.h"
#include "cli/session/shell.h"
#include "cli/sizing/yaml_text.h"

namespace allot::cli {
namespace {

std::string commentedOut(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n')) lines += "# " + printable(line) + "\n";
  return lines;
}

/// `textOf` gives what is printed for a workload that has a patch.
std::string forEachPatch(const json::Value& workloads, const std::function<std::string(const json::Value&)>& textOf) {
  std::string text;
  for (const json::Value& workload : workloads.items()) {
    std::string remark = (workload["patch"] ? "" : "No patch for ") + describeWorkload(workload);
    for (const std::string& note : workload["notes"].strings()) remark += "; " + note;
    if (!workload["patch"] || !workload["notes"].items().empty()) text += "# " + printable(remark) + "\n";
    if (workload["patch"])
      text += workload["verdict"].text() == "yes" ? textOf(workload) : commentedOut(textOf(workload));
  }
  return text;
}

std::string yamlOfJson(const std::string& text) {
  json::Parser parser;
  return blockYaml(parser.parse(text), "", "\n");
}

std::string resourcesBlock(const json::Value& item) {
  ContainerSize size;
  for (const std::string_view resource : kSizedResources) {
    const json::Value it = item["resources"][resource];
    size.of(resource) = {unitOf<Amount>(it[it["patchRequest"] ? "patchRequest" : "request"].integer()),
                         unitOf<Amount>(it[it["patchLimit"] ? "patchLimit" : "limit"].integer())};
  }
  return yamlOfJson(json::objectText([&](json::Writer& out) { out.field("resources", size); }));
}

}  // namespace

std::string describeWorkload(const json::Value& workload) {
  return fmt::format("{} {}/{}", workload["namespace"].text(), lowercase(workload["kind"].text()),
                     workload["name"].text());
}

std::string patchCommands(const json::Value& workloads, const kube::ConfigChoice& kube) {
  const std::string flags = flagsOfKubectl(kube);
  return forEachPatch(workloads, [&](const json::Value& it) {
    return fmt::format("kubectl patch -n {} {}{} -p {}{}\n", shellWord(it["namespace"].text()),
                       shellWord(lowercase(it["kind"].text()) + "/" + it["name"].string()),
                       it["kind"].text() == "Pod" ? " --subresource resize" : "", shellWord(it["patch"].dump()),
                       flags.empty() ? "" : " " + flags);
  });
}

std::string kustomizePatches(const json::Value& workloads) {
  return forEachPatch(workloads, [](const json::Value& it) {
    return "---\n" + yamlOfJson(json::objectText([&](json::Writer& out) {
             out.field("apiVersion", it["apiVersion"].text());
             out.field("kind", it["kind"].text());
             out.field("metadata", Labels{{"name", it["name"].string()}, {"namespace", it["namespace"].string()}});
             out.key("spec").raw(it["patch"]["spec"].dump());
           }));
  });
}

std::string helmBlocks(const json::Value& workloads, const json::Value& items) {
  ByName<std::string> blocks;
  for (const json::Value& item : items.items()) {
    if (!item["resources"][kCpu]["patchRequest"] && !item["resources"][kMemory]["patchRequest"]) continue;
    const std::string name =
        fmt::format("{} {}/{}", item["namespace"].text(), lowercase(item["kind"].text()), item["workload"].text());
    blocks[name] += fmt::format("---\n# {}, container {}\n{}", printable(name), printable(item["container"].text()),
                                resourcesBlock(item));
  }
  return forEachPatch(workloads, [&](const json::Value& it) { return blocks[describeWorkload(it)]; });
}

}  // namespace allot::cli
