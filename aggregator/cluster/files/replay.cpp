#include "aggregator/cluster/files/replay.h"

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/kinds/basic_kinds.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

Replay::LeftOut leftOutOfReplay(const json::Value& object, std::string_view kind, std::string why) {
  const std::string description = describeObject(object, kind);
  Notice leftOut{notice::kObjectLeftOut, refOf(object, kind), description + " is left out", std::move(why)};
  return {description, std::make_shared<const Notice>(std::move(leftOut))};
}

Replay::Decoded decodeStoredObject(std::string_view source, std::string_view kind, const json::Value& object) {
  if (source == kFromFiles) {
    auto manifest = std::make_shared<Manifest>(readManifest(object, kind, "default"));
    if (auto* workload = std::get_if<Workload>(manifest.get())) workload->forgetHashes();
    return Replay::FromFile{std::move(manifest)};
  }
  if (kind == kPodResource.kind) return std::make_shared<const Pod>(readPod(object));
  if (kind == kNodeResource.kind) return std::make_shared<const Node>(readNode(object));
  const std::shared_ptr<Object> decoded = readObject(object, kind);
  if (std::ranges::count(Workload::kKinds, kind) > 0) static_cast<Workload&>(*decoded).forgetHashes();
  if (source == kFromDatabase) decoded->meta.store = Store::Database;
  const bool isStoredRegistration = source == kFromDatabase && kind == kRegistrations.kind;
  return Replay::FromSource{std::string(isStoredRegistration ? kFromRegistrationTable : source), std::string(kind),
                            decoded};
}

}  // namespace

Replay::Decoded Replay::decode(std::string_view source, std::string_view kind, const json::Value& object) {
  if (source == kFromListHealth) return readListHealth(object);
  if (kind == kLeftOutKind) return leftOutOfReplay(object, object["kind"].text(), "it could not be read then");
  try {
    return decodeStoredObject(source, kind, object);
  } catch (const Error& error) {
    return leftOutOfReplay(object, kind, error.what());
  }
}

void Replay::add(Decoded decoded) {
  std::visit([this](auto& each) { put(std::move(each)); }, decoded);
}

void Replay::put(const LeftOut& leftOut) { caches_.notices.set(leftOut.description, *leftOut.notice); }
void Replay::put(const PodPtr& pod) { pods_[pod->key()] = pod; }
void Replay::put(const NodePtr& node) { nodes_[node->name] = node; }

void Replay::put(const FromFile& fromFile) {
  if (!files_) files_.emplace();
  files_->add(std::move(*fromFile.manifest), "the files");
}

void Replay::put(const FromSource& fromSource) {
  if (std::ranges::count(Workload::kKinds, fromSource.kind) > 0)
    caches_.pods.putController(static_cast<const Workload&>(*fromSource.object));
  caches_.ofKind(fromSource.kind).put(fromSource.source, fromSource.object);
}

void Replay::put(ListHealthRecord record) {
  kindsWithHealth_.insert(record.kind);
  if (record.kind == kPodResource.kind) return caches_.podHealth.set(std::move(record.health));
  if (record.kind == kNodeResource.kind) return caches_.nodeHealth.set(std::move(record.health));
  caches_.ofKind(record.kind).setHealth(record.path, std::move(record.health));
}

void Replay::assumeUnrecordedHealth() {
  if (!kindsWithHealth_.contains(kNodeResource.kind)) caches_.nodeHealth.set({Health::State::Listed});
  if (!kindsWithHealth_.contains(kPodResource.kind)) caches_.podHealth.set({Health::State::Listed});
  if (origin_ != Origin::Cluster) return;
  for (const KindDefinition& definition : kindDefinitions()) {
    if (!definition.watched || kindsWithHealth_.contains(definition.resource.kind)) continue;
    const Health health = isBasicKind(definition) ? Health{Health::State::Listed}
                                                  : Health{Health::State::Failed, "it was not recorded then"};
    caches_.ofKind(definition.resource.kind).setHealth(definition.resource.path(), health);
  }
}

Snapshot Replay::finish() {
  if (files_) {
    files_->moveInto(caches_);
    return caches_.snapshot();
  }
  caches_.nodes.replace(std::move(nodes_));
  caches_.pods.replace(std::move(pods_));
  assumeUnrecordedHealth();
  return caches_.snapshot();
}

}  // namespace allot
