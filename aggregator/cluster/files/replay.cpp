#include "aggregator/cluster/files/replay.h"

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/kinds.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {

void Replay::add(std::string_view source, std::string_view kind, std::string_view text) {
  const json::Value object = parser_.parse(text);
  try {
    addObject(source, kind, object);
  } catch (const Error& error) {
    const std::string description = describeObject(object, kind);
    caches_.notices.set(description,
                        {notice::kObjectLeftOut, refOf(object, kind), description + " is left out", error.what()});
  }
}

void Replay::addObject(std::string_view source, std::string_view kind, const json::Value& object) {
  if (source == kFromFiles) {
    if (!files_) files_.emplace();
    files_->add(readManifest(object, kind, "default"), "the files");
  } else if (kind == kPodResource.kind) {
    auto pod = std::make_shared<const Pod>(readPod(object));
    pods_[pod->key()] = pod;
  } else if (kind == kNodeResource.kind) {
    auto node = std::make_shared<const Node>(readNode(object));
    nodes_[node->name] = node;
  } else {
    const std::shared_ptr<Object> decoded = readObject(object, kind);
    if (source == kFromDatabase) decoded->meta.store = Store::Database;
    const bool isStoredRegistration = source == kFromDatabase && kind == kRegistrations.kind;
    caches_.ofKind(kind).put(isStoredRegistration ? kFromRegistrationTable : source, decoded);
  }
}

Snapshot Replay::finish() {
  if (files_) {
    files_->moveInto(caches_);
    return caches_.snapshot();
  }
  caches_.nodes.replace(std::move(nodes_));
  caches_.pods.replace(std::move(pods_));
  caches_.nodeHealth.set({Health::State::Listed});
  caches_.podHealth.set({Health::State::Listed});
  // History doesn't keep the health of kinds. The times that it missed altogether are reported as gaps.
  if (origin_ == Origin::Cluster) {
    caches_.ofKind(kRegistrations.kind).setHealth(kRegistrations.path(), {Health::State::Listed});
  }
  return caches_.snapshot();
}

}  // namespace allot
