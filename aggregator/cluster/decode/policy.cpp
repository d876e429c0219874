#include "aggregator/cluster/decode/policy.h"

#include <set>

#include "aggregator/cluster/decode/constraints.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"
#include "shared/model/names.h"

namespace allot {
namespace {

constexpr size_t kMaxSubsets = 100;

/// The value, which must be one of `choices`. An absent value gives the first.
template <size_t N>
std::string_view readChoice(const json::Value& value, const std::array<std::string_view, N>& choices) {
  return choices.at(readEnum<size_t>(value, choices));
}

/// The decimal places of a Ratio.
constexpr size_t kRatioDigits = 18;

Ratio parseRatio(std::string_view text) {
  const size_t point = std::min(text.find('.'), text.size());
  std::string fraction(text.substr(std::min(point + 1, text.size())));
  const std::string_view whole = text.substr(0, point);
  const bool validFraction =
      fraction.size() <= kRatioDigits && fraction.find_first_not_of("0123456789") == std::string::npos;
  const bool validWhole = whole == "0" || whole == "1" || (whole.empty() && !fraction.empty());
  fraction.resize(kRatioDigits, '0');
  const Ratio ratio{(whole == "1" ? Ratio::kOne : 0) + parseInteger(fraction).value_or(0)};
  if (!validWhole || !validFraction || ratio.parts > Ratio::kOne)
    refuse("{} must be a decimal from 0 to 1, like \"0.6\"", quote(text));
  return ratio;
}

/// Applies the API server's rules. If one were broken, the API server would refuse the patch of every pod.
void checkExpression(const json::Value& value, const Requirement& requirement) {
  using enum Requirement::Operator;
  refuseUnknown(value, "key operator values");
  if (!isLabelKey(requirement.key)) value["key"].fail("is not a label's key");
  const auto& values = requirement.values;
  if ((requirement.op == In || requirement.op == NotIn) && values.empty())
    value["values"].fail("In and NotIn need at least one");
  if ((requirement.op == Exists || requirement.op == DoesNotExist) && !values.empty())
    value["values"].fail("Exists and DoesNotExist take none");
  if ((requirement.op == Gt || requirement.op == Lt) && (values.size() != 1 || !parseInteger(values[0])))
    value["values"].fail("Gt and Lt take one number");
  if (!std::ranges::all_of(values, isLabelValue)) value["values"].fail("must be label values");
}

void checkToleration(const json::Value& value, const Toleration& toleration) {
  constexpr std::array<std::string_view, 4> kEffects{"NoSchedule", "PreferNoSchedule", "NoExecute", ""};
  refuseUnknown(value, "key operator value effect tolerationSeconds");
  readChoice(value["effect"], kEffects);
  if (!toleration.op.empty()) readChoice(value["operator"], std::array<std::string_view, 2>{"Equal", "Exists"});
  const bool anyValue = toleration.op == "Exists";
  const bool validKey = toleration.key.empty() ? anyValue : isLabelKey(toleration.key);
  const bool validValue = anyValue ? toleration.value.empty() : isLabelValue(toleration.value);
  if (!validKey) value["key"].fail("must be a taint's key, or empty with Exists");
  if (!validValue) value["value"].fail("must be a label value, and empty with Exists");
  if (toleration.seconds && toleration.effect != "NoExecute")
    value["tolerationSeconds"].fail("needs the effect NoExecute");
}

Subset readSubset(const json::Value& value) {
  constexpr std::array<std::string_view, 3> kWhenNotFull{"ScheduleAnyWay", "DoNotSchedule", "ScheduleAnyway"};
  refuseUnknown(value,
                "name maxReplicas maxReplicasRatio whenNotReachMax provisionTimeout nodeSelectorTerm tolerations");
  Subset subset{.name = value["name"].required().string(),
                .maxReplicas = readCount(value["maxReplicas"]),
                .mustFill = readChoice(value["whenNotReachMax"], kWhenNotFull) == "DoNotSchedule",
                .nodes = readExpressions(value["nodeSelectorTerm"]),
                .tolerations = readTolerations(value["tolerations"])};
  if (subset.name.empty()) value["name"].fail("is required");
  if (value["maxReplicasRatio"]) subset.ratio = value["maxReplicasRatio"].parsed(parseRatio);
  if (value["provisionTimeout"]) subset.provisionTimeout = value["provisionTimeout"].parsed(parseDuration);
  if (subset.mustFill && subset.provisionTimeout)
    value["provisionTimeout"].fail("DoNotSchedule waits without end; use ScheduleAnyWay");
  const auto expressions = value["nodeSelectorTerm"].items();
  const auto tolerations = value["tolerations"].items();
  for (size_t i = 0; i < expressions.size(); ++i) checkExpression(expressions[i], subset.nodes[i]);
  for (size_t i = 0; i < tolerations.size(); ++i) checkToleration(tolerations[i], subset.tolerations[i]);
  return subset;
}

}  // namespace

void refuseUnknown(const json::Value& object, std::string_view known) {
  const auto names = split(known, ' ');
  for (const auto& [key, value] : object.members()) {
    if (std::ranges::count(names, key) == 0)
      value.fail("unknown field; there are " + join({names.begin(), names.end()}, ", "));
  }
}

Policy readPolicySpec(const json::Value& spec) {
  constexpr std::array<std::string_view, 2> kScaleIn{"Reverse", "KeepRatio"};
  refuseUnknown(spec.required(), "selector subsets scaleIn");
  const json::Value selector = spec["selector"];
  const json::Value subsets = spec["subsets"];
  if (selector["matchLabels"].type() == json::Value::Type::Object)
    selector.fail("is a plain map of labels, without matchLabels");
  Policy policy{.selector = selector.stringMap(), .keepRatio = readChoice(spec["scaleIn"], kScaleIn) == "KeepRatio"};
  if (policy.selector.empty()) selector.fail("needs at least one label");
  if (subsets.items().empty() || subsets.items().size() > kMaxSubsets)
    subsets.fail(fmt::format("must list 1 to {} subsets", kMaxSubsets));
  std::set<std::string> names;
  for (const auto& value : subsets.items()) {
    const Subset& subset = policy.subsets.emplace_back(readSubset(value.required()));
    if (!names.insert(subset.name).second) value["name"].fail("is the name of an earlier subset");
  }
  return policy;
}

Domain readDomainSpec(const json::Value& spec) {
  refuseUnknown(spec.required(), "schedulerNames nodeSelector exclusive enforce");
  Domain domain{.schedulerNames = spec["schedulerNames"].strings(),
                .exclusive = spec["exclusive"].boolean(),
                .enforce = spec["enforce"].boolean()};
  if (domain.schedulerNames.empty() || !std::ranges::all_of(domain.schedulerNames, isDnsSubdomain)) {
    spec["schedulerNames"].fail("needs at least one name, of lowercase letters, digits, '-' and '.'");
  }
  for (const auto& entry : spec["nodeSelector"].items()) {
    const std::string text = entry.string();
    const size_t colon = text.find(':');
    const auto& label = domain.labels.emplace_back(trim(text.substr(0, colon)), trim(text.substr(colon + 1)));
    if (colon == std::string::npos || !isLabelKey(label.first) || !isLabelValue(label.second))
      entry.fail(quote(text) + " must be a label as key:value");
  }
  if (domain.exclusive && domain.labels.empty())
    spec["exclusive"].fail("needs a nodeSelector, or no other pod could run anywhere");
  return domain;
}

}  // namespace allot
