#include "aggregator/cluster/decode/applied_template.h"

#include <algorithm>

#include "shared/json/writer.h"

namespace allot {
namespace {

/// The entry of `owned` for one item of a list. Its name is `k:` and the fields that identify the item.
std::optional<json::Value> ownedPartOfItem(const json::Value& item, const json::Value& owned, json::Parser& parser) {
  for (const auto& [name, fields] : owned.members()) {
    if (!name.starts_with("k:")) continue;
    const auto isAsInItem = [&](const auto& key) { return item[key.first].scalar() == key.second.scalar(); };
    if (std::ranges::all_of(parser.parse(name.substr(2)).members(), isAsInItem)) return fields;
  }
  return std::nullopt;
}

/// Writes the part of `value` that `owned` lists. That is a set of managed fields, in which an empty one is the whole.
void writeOwnedPart(json::Writer& out, const json::Value& value, const json::Value& owned, json::Parser& parser) {
  if (owned.members().empty()) {
    out.raw(value.dump());
  } else if (value.type() == json::Value::Type::Array) {
    out.array([&] {
      for (const json::Value& item : value.items()) {
        if (const auto fields = ownedPartOfItem(item, owned, parser)) writeOwnedPart(out, item, *fields, parser);
      }
    });
  } else {
    out.object([&] {
      for (const auto& [name, fields] : owned.members()) {
        if (name.starts_with("f:") && value[name.substr(2)])
          writeOwnedPart(out.key(name.substr(2)), value[name.substr(2)], fields, parser);
      }
    });
  }
}

/// Helm and server-side apply leave no copy of the manifest. Its manager is the one that has set the selector too.
std::string templateOfManager(const json::Value& workload) {
  std::vector<json::Value> appliers;
  bool othersHaveWritten = false;
  for (const json::Value& entry : workload["metadata"]["managedFields"].items()) {
    const json::Value spec = entry["fieldsV1"]["f:spec"];
    if (!spec["f:template"]) continue;
    if (spec["f:selector"]) {
      appliers.push_back(spec["f:template"]);
    } else {
      othersHaveWritten = true;
    }
  }
  if (appliers.size() != 1 || !othersHaveWritten) return "";
  json::Parser parser;
  json::Writer out;
  writeOwnedPart(out, workload["spec"]["template"], appliers.front(), parser);
  return out.take();
}

}  // namespace

std::string appliedTemplateOf(const json::Value& workload) {
  const std::string_view lastApplied =
      workload["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"].text();
  if (lastApplied.empty()) return templateOfManager(workload);
  json::Parser parser;
  const json::Value podTemplate = parser.parse(lastApplied)["spec"]["template"];
  return podTemplate ? podTemplate.dump() : "";
}

}  // namespace allot
