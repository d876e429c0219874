#include "aggregator/recording/past_objects.h"

#include <algorithm>
#include <deque>
#include <future>
#include <thread>
#include <unordered_map>

#include "aggregator/cluster/files/replay.h"
#include "aggregator/store/records/specs.h"

namespace allot {

struct PastObjects::DecodedByDigest {
  std::unordered_map<size_t, Replay::Decoded> objects;
};

namespace {

constexpr size_t kSpecsInBatch = 2000;
constexpr unsigned kMaxDecodingThreads = 8;

struct DecodedSpecs {
  std::vector<std::pair<size_t, Replay::Decoded>> objects;  ///< Each with its digest.
  std::optional<history::Damaged> damage;                   ///< Why one of them is missing.
};

size_t digestOfStored(const history::StoredSpec& spec) {
  const std::hash<std::string> hash;
  return (hash(spec.source) * 31 + hash(spec.kind)) * 31 + hash(spec.bytes);
}

/// `known` may be null.
DecodedSpecs decodeSpecs(const std::vector<history::StoredSpec>& specs, const PastObjects::DecodedByDigest* known) {
  json::Parser parser;
  DecodedSpecs decoded;
  decoded.objects.reserve(specs.size());
  for (const history::StoredSpec& spec : specs) {
    const size_t digest = digestOfStored(spec);
    if (const Replay::Decoded* object = known == nullptr ? nullptr : lookup(known->objects, digest)) {
      decoded.objects.emplace_back(digest, *object);
      continue;
    }
    try {
      decoded.objects.emplace_back(digest, Replay::decode(spec.source, spec.kind, parser.parse(spec.text())));
    } catch (const history::Damaged& damaged) {
      decoded.damage = damaged;
    }
  }
  return decoded;
}

}  // namespace

Snapshot PastObjects::at(history::Database& db, Time time, Origin origin) {
  const size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, kMaxDecodingThreads);
  const auto kept = std::make_shared<DecodedByDigest>();
  Replay replay(origin);
  std::deque<std::future<DecodedSpecs>> decoding;
  const auto addOldestBatch = [&] {
    DecodedSpecs decoded = decoding.front().get();
    decoding.pop_front();
    for (auto& [digest, object] : decoded.objects) {
      if (Replay::canBeAddedAgain(object)) kept->objects.emplace(digest, object);
      replay.add(std::move(object));
    }
    if (decoded.damage) db.noteDamage(*decoded.damage);
  };
  std::vector<history::StoredSpec> batch;
  history::readSpecsAt(db, time, [&](history::StoredSpec spec) {
    batch.push_back(std::move(spec));
    if (batch.size() < kSpecsInBatch) return;
    decoding.push_back(std::async(std::launch::async, decodeSpecs, std::exchange(batch, {}), lastDecoded_.get()));
    if (decoding.size() > threads) addOldestBatch();
  });
  decoding.push_back(std::async(std::launch::deferred, decodeSpecs, std::move(batch), lastDecoded_.get()));
  while (!decoding.empty()) addOldestBatch();
  lastDecoded_ = kept;
  return replay.finish();
}

}  // namespace allot
