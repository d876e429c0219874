#include "aggregator/cluster/decode/sizing.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/decode/resources.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

Amounts readSizeBounds(const json::Value& value) {
  refuseUnknown(value, "cpu memory");
  return amountsOf(readQuantities(value));
}

Duration readDurationOr(const json::Value& value, Duration absent) {
  const Duration duration = value ? value.parsed(parseDuration) : absent;
  if (duration < 1s) value.fail("must be at least 1s");
  return duration;
}

void readPace(const json::Value& spec, SizingPolicy& policy) {
  policy.window = readDurationOr(spec["window"], policy.window);
  policy.minHistory = readDurationOr(spec["minHistory"], std::clamp<Duration>(policy.window / 2, 1s, 24h));
  if (policy.minHistory > policy.window) spec["minHistory"].fail("must not be longer than window");
  if (spec["maxStep"]) policy.maxStep = spec["maxStep"].parsed(parsePercentage);
  if (policy.maxStep < 0.01) spec["maxStep"].fail("must be at least 1%");
  if (spec["podsAtOnce"]) policy.podsAtOnce = readIntegerBetween(spec["podsAtOnce"], 1, 1000);
  policy.settleFor = readDurationOr(spec["settleFor"], policy.settleFor);
  policy.pauseFor = readDurationOr(spec["pauseFor"], policy.pauseFor);
}

void readSizingStatus(const json::Value& status, SizingPolicy& policy) {
  for (const json::Value& each : status["workloads"].items())
    policy.targets[each["kind"].string() + "/" + each["name"].string()] = readPodSize(each["containers"]);
  for (const auto& [key, pause] : status["paused"].members())
    policy.pauses[std::string(key)] = {*pause["since"].required().time(), pause["reason"].string()};
}

}  // namespace

SizingPolicy readSizingPolicy(const json::Value& object) {
  constexpr std::array<std::string_view, 2> kModes{"observe", "apply"};
  const json::Value spec = object["spec"].required();
  refuseUnknown(spec,
                "selector mode risk window minHistory minAllowed maxAllowed lowerMemoryLimits maxStep podsAtOnce "
                "settleFor pauseFor preventKills");
  // Labels right under `selector` would otherwise select every pod.
  refuseUnknown(spec["selector"].required(), "matchLabels matchExpressions");
  SizingPolicy policy{.selector = *readLabelSelector(spec["selector"]),
                      .applies = readEnum<int>(spec["mode"], kModes) == 1,
                      .risk = readEnum<Risk>(spec["risk"], kRisks),
                      .minAllowed = readSizeBounds(spec["minAllowed"]),
                      .maxAllowed = readSizeBounds(spec["maxAllowed"]),
                      .lowerMemoryLimits = spec["lowerMemoryLimits"].boolean()};
  for (const auto& [resource, most] : policy.maxAllowed) {
    if (most == Amount() || most < amountIn(policy.minAllowed, resource))
      spec["maxAllowed"].fail(resource + " must be more than 0, and no less than in minAllowed");
  }
  readPace(spec, policy);
  if (const json::Value prevent = spec["preventKills"]) {
    refuseUnknown(prevent, "memoryCeiling");
    policy.memoryCeiling = prevent["memoryCeiling"].required().parsed(Quantity::parse).amount(kMemory);
  }
  readSizingStatus(object["status"], policy);
  return policy;
}

Vpa readVpa(const json::Value& object) {
  const json::Value target = object["spec"]["targetRef"];
  const std::string mode = object["spec"]["updatePolicy"]["updateMode"].scalar();
  return {.target = {target["apiVersion"].string(), target["kind"].string(), target["name"].string()},
          .onlyAdvises = mode == "Off"};
}

std::string quantityText(std::string_view resource, Amount amount) {
  constexpr int64_t kBytesPerMebibyte = 1 << 20;
  if (resource == kCpu) return fmt::format("{}m", amount.value);
  return amount.value % kBytesPerMebibyte == 0 ? fmt::format("{}Mi", amount.value / kBytesPerMebibyte)
                                               : std::to_string(amount.value);
}

void write(json::Writer& out, const ContainerSize& size) {
  ByName<Labels> sides;
  for (const std::string_view resource : kSizedResources) {
    const auto& [request, limit] = size.of(resource);
    if (request) sides["requests"][std::string(resource)] = quantityText(resource, *request);
    if (limit) sides["limits"][std::string(resource)] = quantityText(resource, *limit);
  }
  out.value(sides);
}

PodSize readPodSize(const json::Value& value) {
  PodSize size;
  for (const auto& [name, resources] : value.members()) {
    size[std::string(name)] = sizeOf(Container{.requests = amountsOf(readQuantities(resources["requests"])),
                                               .limits = amountsOf(readQuantities(resources["limits"]))});
  }
  return size;
}

std::string formatResizeRecord(const ResizeRecord& record) {
  return json::objectText([&](json::Writer& out) {
    out.field("action", nameOf(record.action));
    out.field("policy", record.policy);
    out.field("time", record.time);
    if (record.cutSince) out.field("cutSince", record.cutSince);
    if (record.preventedKill) out.field("preventedKill", true);
    out.field("original", record.original);
    out.field("before", record.before);
    out.field("wanted", record.wanted);
    out.field("evidence", record.evidence);
  });
}

std::optional<ResizeRecord> parseResizeRecord(std::string_view text) {
  if (text.empty()) return std::nullopt;
  try {
    thread_local json::Parser parser;
    const json::Value root = parser.parse(text);
    return ResizeRecord{.action = readEnum<ResizeRecord::Action>(root["action"].required(), ResizeRecord::kActions),
                        .policy = root["policy"].string(),
                        .time = *root["time"].required().time(),
                        .cutSince = root["cutSince"].time(),
                        .preventedKill = root["preventedKill"].boolean(),
                        .original = readPodSize(root["original"]),
                        .before = readPodSize(root["before"]),
                        .wanted = readPodSize(root["wanted"]),
                        .evidence = root["evidence"].string()};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace allot
