#pragma once

#include <fmt/core.h>

#include "aggregator/cluster/decode/decode.h"
#include "core/model/snapshot.h"
#include "shared/json/yaml.h"

namespace allot::test {

template <class Read>
auto fromYaml(std::string_view yaml, Read read) {
  std::string text;
  std::vector<std::string> warnings;
  json::yamlToJson(yaml, warnings, [&](std::string_view document, size_t /*line*/) { text = document; });
  json::Parser parser;
  return read(parser.parse(text));
}

/// On node n, with its name as its UID. `spec` and `status` are YAML members in flow style.
inline PodPtr pod(std::string_view name, std::string_view spec, std::string_view status = "") {
  return std::make_shared<Pod>(
      fromYaml(fmt::format("{{metadata: {{name: {0}, uid: {0}}}, spec: {{nodeName: 'n', {1}}}, status: {{{2}}}}}", name,
                           spec, status),
               readPod));
}

/// One container, c.
inline std::string asking(std::string_view resources) {
  return fmt::format("containers: [{{name: c, resources: {{{}}}}}]", resources);
}

/// Node n, with 4 cores and 8Gi.
inline Snapshot cluster(std::vector<PodPtr> pods) {
  auto node =
      std::make_shared<Node>(fromYaml("{metadata: {name: 'n'}, status: {capacity: {cpu: 4, memory: 8Gi}}}", readNode));
  Snapshot snapshot{.time = now(), .origin = Origin::Cluster};
  snapshot.setNodes({{"n", node}});
  snapshot.setPods(std::move(pods));
  return snapshot;
}

inline void observe(Snapshot& snapshot, std::vector<CgroupReport> cgroups, Usage usage = {}) {
  snapshot.observations["n"] = std::make_shared<Observation>(
      Measurement{.interval = 10s, .usage = usage, .cgroups = std::move(cgroups)}, snapshot.time, snapshot.time);
}

/// Container c of a pod.
inline CgroupReport container(const std::string& uid, Enforced enforced, int64_t memory = 1) {
  return {.path = "/" + uid + "/c",
          .kind = CgroupKind::Container,
          .podUid = uid,
          .containerId = uid,
          .container = "c",
          .enforced = enforced,
          .usage = {.memory = Bytes(memory)}};
}

}  // namespace allot::test
