#include "shared/model/extended.h"

#include <array>

#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/model/names.h"
#include "shared/model/quantity.h"

namespace allot {
namespace {

using Op = NodePatchOperation::Op;

/// The rule that `name` breaks; empty where it is a good name.
std::string_view brokenRule(std::string_view name) {
  const size_t slash = name.find('/');
  if (slash == std::string_view::npos) return "it needs a domain, like example.com/dongle";
  const std::string_view domain = name.substr(0, slash);
  // Kubernetes searches for the text "kubernetes.io/", so it also reserves a domain such as mykubernetes.io.
  if (domain.ends_with("kubernetes.io")) return "kubernetes.io and the domains below it are reserved";
  if (name.starts_with("requests.")) return "the prefix \"requests.\" is reserved for quotas";
  if (!isDnsSubdomain("requests." + std::string(domain))) {
    return "its domain must be up to 244 lowercase letters, digits, '-' and '.'";
  }
  if (!isLabelKey(name)) {
    return "after the '/' come 1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
  }
  return {};
}

std::string formatOwnedResources(const ByName<OwnedResource>& owned) {
  return json::objectText([&](json::Writer& out) {
    for (const auto& entry : owned) {
      out.key(entry.first).object([&] {
        out.field("quantity", formatQuantity(entry.second.amount));
        out.field("from", entry.second.fromFlag ? "flag" : "aggregator");
      });
    }
  });
}

/// A key as a step of a JSON Pointer. Names of resources and annotations hold no '~'.
std::string pointerStep(std::string_view key) {
  std::string step;
  for (const char c : key) {
    if (c == '/') {
      step += "~1";
    } else {
      step += c;
    }
  }
  return step;
}

std::string capacityPath(std::string_view resource) { return "/status/capacity/" + pointerStep(resource); }

NodePatchOperation annotationChange(const NodeCapacity& node, const ByName<OwnedResource>& owned) {
  const std::string path = "/metadata/annotations/" + pointerStep(kOwnedAnnotation);
  if (owned.empty()) return {Op::Remove, path};
  if (node.hasAnnotations) return {Op::Add, path, formatOwnedResources(owned)};
  const ByName<std::string> annotations{{std::string(kOwnedAnnotation), formatOwnedResources(owned)}};
  return {Op::Add, "/metadata/annotations", annotations};
}

}  // namespace

bool isExtendedResource(std::string_view name) { return brokenRule(name).empty(); }

std::string parseExtendedName(std::string_view name) {
  if (const auto rule = brokenRule(name); !rule.empty()) {
    refuse("{} is not the name of an extended resource: {}", quote(name), rule);
  }
  return std::string(name);
}

Amount parseExtendedAmount(std::string_view text) {
  const Quantity quantity = Quantity::parse(text);
  if (!quantity.isWhole()) {
    refuse("{} is a fraction: an extended resource comes in whole numbers, like 4 or 800Gi", quote(text));
  }
  return quantity.amount({});
}

ByName<OwnedResource> parseOwnedResources(std::string_view annotation) {
  ByName<OwnedResource> owned;
  if (annotation.empty()) return owned;
  try {
    json::Parser parser;
    for (const auto& [name, entry] : parser.parse(annotation).members()) {
      owned[parseExtendedName(name)] = {entry["quantity"].parsed(parseExtendedAmount), entry["from"].text() == "flag"};
    }
  } catch (const Error&) {
    return {};
  }
  return owned;
}

void write(json::Writer& out, const CapacityInstruction& instruction) {
  out.object([&] {
    out.field("set", instruction.set);
    out.field("remove", instruction.remove);
  });
}

CapacityInstruction readCapacityInstruction(const json::Value& value) {
  CapacityInstruction instruction{.remove = value["remove"].strings()};
  for (const auto& [name, amount] : value["set"].members()) {
    instruction.set[parseExtendedName(name)] = amount.parsed(parseExtendedAmount);
  }
  return instruction;
}

NodeCapacity readNodeCapacity(const json::Value& node) {
  const json::Value annotations = node["metadata"]["annotations"];
  NodeCapacity state{.owned = parseOwnedResources(annotations[kOwnedAnnotation].text()),
                     .hasAnnotations = static_cast<bool>(annotations)};
  for (const auto& [name, value] : node["status"]["capacity"].members()) {
    state.capacity[std::string(name)] = value.parsed(Quantity::parse).amount(name);
  }
  return state;
}

CapacityPlan planCapacity(const NodeCapacity& node, const ByName<Amount>& flags,
                          const CapacityInstruction& instruction) {
  CapacityPlan plan;
  ByName<OwnedResource> wanted = node.owned;
  std::erase_if(wanted, [](const auto& entry) { return entry.second.fromFlag; });
  for (const auto& name : instruction.remove) wanted.erase(name);
  for (const auto& [name, amount] : instruction.set) wanted[name] = {amount, false};
  for (const auto& [name, amount] : flags) {
    if (const Amount* instructed = lookup(instruction.set, name); instructed != nullptr && *instructed != amount) {
      plan.refused[name] = "the agent's --extended-resource flag sets it to " + formatQuantity(amount);
    }
    wanted[name] = {amount, true};
  }

  ByName<OwnedResource> owned;
  for (const auto& [name, want] : wanted) {
    const Amount* present = lookup(node.capacity, name);
    if (present != nullptr && !node.owned.contains(name)) {
      plan.refused[name] = "the Node has it from elsewhere, such as a device plugin, so Allot leaves it alone";
      continue;
    }
    owned[name] = want;
    if (present == nullptr || *present != want.amount) {
      plan.operations.push_back({Op::Add, capacityPath(name), formatQuantity(want.amount)});
    }
  }
  for (const auto& entry : node.owned) {
    // Removing a key that is not there would fail the whole patch.
    if (!owned.contains(entry.first) && node.capacity.contains(entry.first)) {
      plan.operations.push_back({Op::Remove, capacityPath(entry.first)});
    }
  }
  if (owned != node.owned) plan.operations.push_back(annotationChange(node, owned));
  return plan;
}

void write(json::Writer& out, const NodePatchOperation& operation) {
  constexpr std::array<std::string_view, 3> kOpNames{"add", "remove", "replace"};
  out.object([&] {
    out.field("op", kOpNames.at(static_cast<size_t>(operation.op)));
    out.field("path", operation.path);
    if (const auto* text = std::get_if<std::string>(&operation.value)) out.field("value", *text);
    if (const auto* map = std::get_if<ByName<std::string>>(&operation.value)) out.field("value", *map);
  });
}

std::string formatNodePatch(const CapacityPlan& plan, const std::string& resourceVersion) {
  std::vector<NodePatchOperation> operations = plan.operations;
  operations.push_back({Op::Replace, "/metadata/resourceVersion", resourceVersion});
  return json::toText(operations);
}

}  // namespace allot
