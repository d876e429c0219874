#include "core/scheduler/volumes/storage_pools.h"

#include <limits>

namespace allot {

bool StoragePools::limits(const StorageClass& storageClass, Gaps& gaps) const {
  if (storageClass.provisioner.empty()) return false;
  const Known<CsiDriver> drivers = snapshot_.all<CsiDriver>();
  const CsiDriver* driver = drivers.notingGap(gaps).find("", storageClass.provisioner);
  if (driver == nullptr || !driver->reportsCapacity || !drivers.health().complete()) return false;
  const Known<CsiStorageCapacity> pools = snapshot_.all<CsiStorageCapacity>();
  if (pools.notingGap(gaps).empty() && pools.health().state == Health::State::NotGiven) {
    gaps.noteNotGiven(CsiStorageCapacity::kKind);
    return false;
  }
  return pools.health().complete();
}

Amount StoragePools::leftIn(const CsiStorageCapacity& pool) const {
  if (!pool.capacity) return Amount(std::numeric_limits<int64_t>::max());
  const Amount* used = lookup(used_, &pool);
  return used == nullptr ? *pool.capacity : *pool.capacity - *used;
}

const CsiStorageCapacity* StoragePools::emptiest(const StorageNode& node, const PodClaim& claim) {
  if (!indexed_) {
    indexed_ = true;
    for (const CsiStorageCapacity& pool : snapshot_.all<CsiStorageCapacity>().seenSoFar()) {
      byClass_[pool.storageClass].add(pool, pool.nodeTopology);
    }
  }
  const TopologyIndex<CsiStorageCapacity>* ofClass = lookup(byClass_, claim.className);
  if (ofClass == nullptr) return nullptr;
  const CsiStorageCapacity* best = nullptr;
  ofClass->visitListsFor(node.labels(), [&](const std::vector<const CsiStorageCapacity*>& pools) {
    for (const CsiStorageCapacity* pool : pools) {
      const std::optional<Amount> largest = pool->maxVolumeSize ? pool->maxVolumeSize : pool->capacity;
      if (!largest || *largest < claim.spec->storage || !pool->nodeTopology.includes(node.labels())) continue;
      if (best == nullptr || leftIn(*pool) > leftIn(*best)) best = pool;
    }
  });
  return best;
}

bool StoragePools::take(const Pod& pod, const StorageNode& node, const PodClaim& claim) {
  const CsiStorageCapacity* pool = emptiest(node, claim);
  if (pool == nullptr) return false;
  Amount& used = used_[pool];
  // The first volume fits, if the driver says that one of its size does.
  const bool fits = used == Amount() || leftIn(*pool) >= claim.spec->storage;
  used += claim.spec->storage;
  usedBy_[&pod].emplace_back(pool, claim.spec->storage);
  return fits;
}

void StoragePools::giveBack(const Pod& pod) {
  const auto entry = usedBy_.extract(&pod);
  if (entry.empty()) return;
  for (const auto& [pool, amount] : entry.mapped()) used_[pool] = used_[pool] - amount;
}

}  // namespace allot
