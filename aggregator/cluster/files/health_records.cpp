#include "aggregator/cluster/files/health_records.h"

#include "shared/json/writer.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

/// In the order of `Health::State`. They are part of the stored format.
constexpr std::array<std::string_view, 5> kHealthStates{"not-given", "not-served", "listed", "pending", "failed"};

}  // namespace

Spec specOfListHealth(const ListHealthRecord& record) {
  return {"ListHealth", record.path, json::objectText([&](json::Writer& out) {
            out.field("kind", record.kind);
            out.field("path", record.path);
            out.field("state", kHealthStates.at(static_cast<size_t>(record.health.state)));
          })};
}

ListHealthRecord readListHealth(const json::Value& stored) {
  Health health{readEnum<Health::State>(stored["state"], kHealthStates)};
  if (health.state == Health::State::Pending) health = {Health::State::Failed, "its list had not come yet then"};
  if (health.state == Health::State::Failed && health.why.empty()) health.why = "its list was failing then";
  return {stored["kind"].string(), stored["path"].string(), std::move(health)};
}

Spec specOfLeftOut(const ObjectRef& object, std::string key) {
  return {std::string(kLeftOutKind), std::move(key), json::objectText([&](json::Writer& out) {
            out.field("kind", object.kind);
            out.key("metadata").object([&] {
              out.field("namespace", object.ns);
              out.field("name", object.name);
            });
          })};
}

}  // namespace allot
