#include "aggregator/api/cost/stored_objects.h"

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/store/records/specs.h"
#include "core/model/kinds/builtin.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

class VersionReader {
 public:
  VersionReader(history::Database& db, Notices& notices) : db_(db), notices_(notices) {}

  void read(const std::set<std::string, std::less<>>& kinds, Time from, Time until) {
    history::readSpecVersions(db_, kinds, from, until, [&](const history::StoredSpec& spec, Time since, Time end) {
      if (since < end) db_.unlessDamaged([&] { add(spec.kind, parser_.parse(spec.text()), since, end); });
    });
  }

  ObjectsOverTime objects;

 private:
  void add(const std::string& kind, const json::Value& stored, Time since, Time until) {
    if (kind == "Node") {
      const Node node = readNode(stored);
      return objects.nodes[node.name].add(since, until, {node.labels, capacityOf(node)});
    }
    const ObjectPtr object = readObject(stored, kind);
    if (const auto* ns = as<Namespace>(*object)) {
      objects.namespaces[ns->meta.name].add(since, until, ns->labels);
    } else if (as<PriceList>(*object) != nullptr) {
      objects.priceLists.push_back({since, until, std::static_pointer_cast<const PriceList>(object)});
    } else {
      addOnce(notices_, attributedTo(object->meta.ref(), {notice::kInvalidObject, std::nullopt, object->error}));
    }
  }

  history::Database& db_;
  Notices& notices_;
  json::Parser parser_;
};

}  // namespace

ObjectsOverTime readObjectsOverTime(history::Database& db, Time from, Time until, Notices& notices) {
  const std::string priceList(PriceList::kKind);
  VersionReader reader(db, notices);
  reader.read({"Node", std::string(Namespace::kKind), priceList}, from, until);
  const auto isOld = [&](const Version<PriceList>& list) { return list.since <= from && list.until >= until; };
  if (std::ranges::none_of(reader.objects.priceLists, isOld)) reader.read({priceList}, until, Time::max());
  for (auto& entry : reader.objects.nodes) entry.second.sort();
  for (auto& entry : reader.objects.namespaces) entry.second.sort();
  return std::move(reader.objects);
}

}  // namespace allot::api
