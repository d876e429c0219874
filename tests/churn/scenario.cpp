#include "tests/churn/scenario.h"

#include "shared/base/file.h"
#include "shared/json/value.h"

namespace allot::churn {
namespace {

Duration secondsIn(const json::Value& value) { return fromSeconds(value.required().number().value()); }

std::vector<Step> readSteps(const json::Value& list) {
  std::vector<Step> steps;
  for (const json::Value& step : list.items()) {
    const json::Value object = step["object"];
    steps.push_back({secondsIn(step["after"]), object["kind"].string(), step["deleted"].boolean(), object.dump()});
  }
  return steps;
}

Enforced readEnforced(const json::Value& cgroup) {
  return {.cpuWeight = cgroup["cpuWeight"].integer(),
          .cpuLimit = unitOf<Millicores>(cgroup["cpuLimit"].integer()),
          .memoryLimit = unitOf<Bytes>(cgroup["memoryLimit"].integer())};
}

Life readLife(const json::Value& given) {
  Life life{.steps = readSteps(given["steps"]),
            .ofPod = readEnforced(given["pod"]),
            .starts = secondsIn(given["starts"]),
            .ends = secondsIn(given["ends"])};
  for (const auto& [name, cgroup] : given["containers"].members()) life.containers.emplace(name, readEnforced(cgroup));
  return life;
}

}  // namespace

Scenario readScenario(const std::string& path) {
  json::Parser parser;
  const json::Value given = parser.parse(readFile(path));
  Scenario scenario{.from = Time(secondsIn(given["from"])),
                    .until = Time(secondsIn(given["until"])),
                    .runEvery = secondsIn(given["runEvery"]),
                    .reportEvery = secondsIn(given["reportEvery"]),
                    .retention = secondsIn(given["retention"]),
                    .nodes = given["nodes"].required().integer().value(),
                    .clockSkew = secondsIn(given["clockSkew"]),
                    .lasting = readSteps(given["lasting"]),
                    .node = readLife(given["node"])};
  for (const json::Value& life : given["runsOfJobs"].items()) scenario.runsOfJobs.push_back(readLife(life));
  return scenario;
}

std::string withPlaceholdersFilled(std::string_view text, const ByName<std::string>& values) {
  std::string filled;
  filled.reserve(2 * text.size());
  for (size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@')) {
    const size_t end = text.find('@', at + 1);
    const std::string* value =
        end == std::string_view::npos ? nullptr : lookup(values, text.substr(at + 1, end - at - 1));
    filled += text.substr(0, at);
    filled += value == nullptr ? "@" : *value;  // An image's digest has one too.
    text.remove_prefix((value == nullptr ? at : end) + 1);
  }
  return filled += text;
}

}  // namespace allot::churn
