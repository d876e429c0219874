#include "shared/model/extended.h"

#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/model/names.h"
#include "shared/model/quantity.h"

namespace allot {
namespace {

/// The rule that `name` breaks; empty where it is a good name.
std::string_view brokenRule(std::string_view name) {
  const size_t slash = name.find('/');
  if (slash == std::string_view::npos) return "it needs a domain, like example.com/dongle";
  const std::string_view domain = name.substr(0, slash);
  // Kubernetes tests for the text, so it also claims domains that merely end so.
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

std::string formatOwned(const ByName<Owned>& owned) {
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
  for (const char c : key) step += c == '/' ? "~1" : std::string(1, c);
  return step;
}

template <class T>
std::string addition(const std::string& path, const T& value) {
  return json::objectText([&](json::Writer& out) {
    out.field("op", "add");
    out.field("path", path);
    out.field("value", value);
  });
}

std::string removal(const std::string& path) {
  return json::objectText([&](json::Writer& out) {
    out.field("op", "remove");
    out.field("path", path);
  });
}

std::string annotationChange(const NodeCapacity& node, const ByName<Owned>& owned) {
  const std::string path = "/metadata/annotations/" + pointerStep(kOwnedAnnotation);
  if (owned.empty()) return removal(path);
  if (node.hasAnnotations) return addition(path, formatOwned(owned));
  return addition("/metadata/annotations", ByName<std::string>{{std::string(kOwnedAnnotation), formatOwned(owned)}});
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

ByName<Owned> parseOwned(std::string_view annotation) {
  ByName<Owned> owned;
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

void write(json::Writer& out, const Instruction& instruction) {
  out.object([&] {
    out.field("set", instruction.set);
    out.field("remove", instruction.remove);
  });
}

Instruction readInstruction(const json::Value& value) {
  Instruction instruction{.remove = value["remove"].strings()};
  for (const auto& [name, amount] : value["set"].members()) {
    instruction.set[parseExtendedName(name)] = amount.parsed(parseExtendedAmount);
  }
  return instruction;
}

NodeCapacity readNodeCapacity(const json::Value& node) {
  const json::Value annotations = node["metadata"]["annotations"];
  NodeCapacity state{.owned = parseOwned(annotations[kOwnedAnnotation].text()),
                     .hasAnnotations = static_cast<bool>(annotations)};
  for (const auto& [name, value] : node["status"]["capacity"].members()) {
    state.capacity[std::string(name)] = value.parsed(Quantity::parse).amount(name);
  }
  return state;
}

CapacityPlan planCapacity(const NodeCapacity& node, const ByName<Amount>& flags, const Instruction& instruction) {
  CapacityPlan plan;
  ByName<Owned> wanted = node.owned;
  std::erase_if(wanted, [](const auto& entry) { return entry.second.fromFlag; });
  for (const auto& name : instruction.remove) wanted.erase(name);
  for (const auto& [name, amount] : instruction.set) wanted[name] = {amount, false};
  for (const auto& [name, amount] : flags) {
    if (const Amount* told = lookup(instruction.set, name); told != nullptr && *told != amount) {
      plan.refused[name] = "the agent's --extended-resource flag sets it to " + formatQuantity(amount);
    }
    wanted[name] = {amount, true};
  }

  ByName<Owned> owned;
  for (const auto& [name, want] : wanted) {
    const Amount* present = lookup(node.capacity, name);
    if (present != nullptr && !node.owned.contains(name)) {
      plan.refused[name] = "the Node has it from elsewhere, such as a device plugin, so Allot leaves it alone";
      continue;
    }
    owned[name] = want;
    if (present == nullptr || *present != want.amount) {
      plan.operations.push_back(addition("/status/capacity/" + pointerStep(name), formatQuantity(want.amount)));
    }
  }
  for (const auto& entry : node.owned) {
    // Removing a key that is not there would fail the whole patch.
    if (!owned.contains(entry.first) && node.capacity.contains(entry.first)) {
      plan.operations.push_back(removal("/status/capacity/" + pointerStep(entry.first)));
    }
  }
  if (owned != node.owned) plan.operations.push_back(annotationChange(node, owned));
  return plan;
}

}  // namespace allot
