#include "aggregator/cluster/decode/acceptance.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/policy.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// A date includes the whole of its day, in UTC.
Time parseAcceptedUntil(std::string_view given) {
  const std::string_view text = trim(given);
  const std::optional<Time> time = parseTime(text);
  if (!time) refuse("{} must be a date like 2027-03-31, or a time like 2027-03-31T12:00:00Z", quote(text));
  return *time + (text.size() == std::string_view("2027-03-31").size() ? 24h : 0h);
}

std::optional<Selector> readStrictSelector(const json::Value& value) {
  refuseUnknown(value, "matchLabels matchExpressions");
  return readLabelSelector(value);
}

}  // namespace

std::optional<AcceptedTypes> readAcceptedTypes(const json::Value& metadata) {
  const json::Value annotations = metadata["annotations"];
  AcceptedTypes accepted;
  try {
    if (!annotations[kAcceptAnnotation]) return std::nullopt;
    std::string list = annotations[kAcceptAnnotation].scalar();
    std::ranges::replace_if(
        list, [](unsigned char c) { return std::isspace(c) != 0 || c == ';'; }, ',');
    for (const std::string_view type : split(list, ',')) accepted.types.emplace_back(type);
    accepted.reason = annotations[kAcceptReasonAnnotation].scalar();
    if (const json::Value until = annotations[kAcceptUntilAnnotation])
      accepted.until = until.parsed(parseAcceptedUntil);
  } catch (const Error& error) {
    accepted.error = error.what();
  }
  return accepted;
}

FindingAcceptance readFindingAcceptanceSpec(const json::Value& spec) {
  refuseUnknown(spec.required(), "types reason until selector namespaceSelector nodeSelector");
  FindingAcceptance acceptance{.accepted = AcceptedTypes{spec["types"].required().strings(), spec["reason"].string()},
                               .selector = readStrictSelector(spec["selector"]),
                               .namespaceSelector = readStrictSelector(spec["namespaceSelector"]),
                               .nodeSelector = readStrictSelector(spec["nodeSelector"])};
  if (spec["until"]) acceptance.accepted.until = spec["until"].parsed(parseAcceptedUntil);
  return acceptance;
}

}  // namespace allot
