#include "aggregator/api/objects.h"

#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/files/documents.h"
#include "aggregator/controllers/apply.h"
#include "core/placement/policy_report.h"
#include "shared/json/encoding.h"
#include "shared/json/yaml.h"
#include "shared/model/names.h"

namespace allot::api {
namespace {

Meta metaIn(const Call& call, const RuleKind& kind) {
  for (const auto& name : call.names) {
    if (!isDnsSubdomain(name)) refuse("{} must be lowercase letters, digits, '-' and '.'", quote(name));
  }
  return {std::string(kind.kind), call.names.size() > 1 ? call.names[0] : "", call.names.back()};
}

}  // namespace

void putObject(const Call& call, const RuleKind& kind) {
  const Meta meta = metaIn(call, kind);
  std::string body = call.request.body;
  std::vector<std::string> documents, warnings;
  json::yamlToJson(json::toUtf8(body), warnings,
                   [&](std::string_view text, size_t /*line*/) { documents.emplace_back(text); });
  if (documents.size() != 1) refuse("the body must be one {}", kind.kind);
  json::Parser parser;
  const json::Value given = parser.parse(documents[0]);
  refuseUnknown(given, "apiVersion kind metadata spec status");
  const auto mustBe = [](const json::Value& value, std::string_view wanted) {
    if (value && value.text() != wanted) value.fail(fmt::format("must be {}, as in the path", wanted));
  };
  mustBe(given["kind"], kind.kind);
  mustBe(given["metadata"]["name"], meta.name);
  if (!meta.ns.empty()) mustBe(given["metadata"]["namespace"], meta.ns);
  const Rule rule = readRule(parser.parse(objectOf(kind, meta, given["spec"].dump())), kind.kind);
  if (const auto* invalid = std::get_if<Invalid>(&rule.body)) refuse("{}: {}", meta.key(), invalid->why);
  call.service.catalog.put(kind, rule);
}

http::Response removeObject(const Call& call, const RuleKind& kind) {
  call.service.catalog.remove(metaIn(call, kind));
  return answer([](json::Writer& /*out*/) {}, {});
}

void writeObject(json::Writer& out, const Meta& meta) {
  out.field("name", meta.name);
  out.fieldOrNull("storedIn", meta.spec.empty() ? "" : nameOf(meta.store));
  out.key("spec").raw(meta.spec.empty() ? "null" : meta.spec);
}

std::vector<std::string> warningsAbout(const Snapshot& snapshot, const RuleKind& kind) {
  std::vector<std::string> warnings = snapshot.warnings;
  for (const Rule* rule : snapshot.rules->invalid) {
    if (rule->meta.kind == kind.kind) warnings.push_back(errorIn(snapshot.rules->all.at(rule->meta.key())));
  }
  return warnings;
}

http::Response postChecks(const Call& call) {
  const auto turn = call.service.takeTurn();
  std::string body = call.request.body;
  const Documents documents = readDocuments(json::toUtf8(body), "default");
  const std::string file = call.text("file");
  std::vector<std::string> warnings = documents.warnings;
  const auto items = [&](json::Writer& out) {
    for (const Manifest& manifest : documents.objects) {
      const auto* rule = std::get_if<RulePtr>(&manifest);
      const auto* registration = std::get_if<Registration>(&manifest);
      if (registration == nullptr && (rule == nullptr || (*rule)->meta.spec.empty())) continue;
      const std::string object = rule == nullptr ? "ExtendedResource/" + registration->name : (*rule)->meta.key(),
                        error = errorIn(manifest);
      if (const auto* policy = rule == nullptr ? nullptr : std::get_if<Policy>(&(*rule)->body)) {
        for (const PolicyProblem& problem : problemsOfSpec(*policy))
          warnings.push_back(object + ": " + problem.message);
      }
      out.object([&] {
        out.fieldOrNull("file", file);
        out.field("object", object);
        out.field("valid", error.empty());
        out.fieldOrNull("error", error);
      });
    }
  };
  return answer(items, warnings);
}

}  // namespace allot::api
