#include "aggregator/recording/specs.h"

#include <algorithm>
#include <map>

#include "aggregator/cluster/cache/kind_cache.h"
#include "aggregator/store/records/objects.h"
#include "aggregator/store/sqlite/digest.h"
#include "core/model/kinds/registration.h"
#include "shared/base/error.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

constexpr size_t kBatch = 1000;

std::string objectOf(const Registration& it) {
  return fmt::format(
      R"({{"metadata":{{"name":{},"creationTimestamp":{}}},"spec":{{"resource":{},"quantity":"{}","nodeSelector":{}}}}})",
      json::toText(it.meta.name), json::toText(it.meta.created), json::toText(it.resource), it.amount.value,
      json::toText(it.nodeSelector));
}

}  // namespace

SpecRecorder::SpecRecorder(history::Database& db, Origin origin) : db_(db) {
  db_.read([&](history::Database& reader) {
    first_ = !history::oldestMoment(reader);
    history::readOpenSpecs(reader, [&](const history::OpenSpec& it) { known_[it.source][it.key] = {it.digest}; });
  });
  for (const auto& entry : known_) {
    const Origin own = entry.first == kFromFiles ? Origin::Files : Origin::Cluster;
    if (entry.first != kFromDatabase && own != origin) SpecRecorder::listEnded(entry.first);
  }
}

void SpecRecorder::listBegan(std::string_view source) {
  const std::lock_guard lock(mutex_);
  for (auto& entry : known_[std::string(source)]) entry.second.listed = false;
}

void SpecRecorder::listEnded(std::string_view source) {
  const std::lock_guard lock(mutex_);
  const Time time = now();
  std::erase_if(known_[std::string(source)], [&](const auto& entry) {
    if (!entry.second.listed) waiting_.push_back({{std::string(source), entry.first}, "", "", time, true});
    return !entry.second.listed;
  });
}

void SpecRecorder::note(std::string_view source, Spec spec) {
  history::OpenSpec open{std::string(source), history::digestOf(spec.key), history::digestOf(spec.text)};
  {
    const std::lock_guard lock(mutex_);
    const auto [known, fresh] = known_[open.source].try_emplace(open.key);
    const bool unchanged = !fresh && known->second.digest == open.digest;
    known->second = {.digest = open.digest, .listed = true};
    if (unchanged) return;
    // In a new history, an object from a file counts from its creation.
    const Time time = first_ && spec.since > Time() ? std::min(*spec.since, now()) : now();
    waiting_.push_back({std::move(open), std::move(spec.kind), std::move(spec.text), time, !fresh});
  }
  flushIfLong();
}

void SpecRecorder::gone(std::string_view source, const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (known_[std::string(source)].erase(history::digestOf(key)) > 0)
    waiting_.push_back({{std::string(source), history::digestOf(key)}, "", "", now(), true});
}

void SpecRecorder::noteStored(const Snapshot& snapshot) {
  const std::lock_guard oneAtATime(storing_);
  std::string registrations;
  for (const Registration& it : snapshot.all<Registration>().seenSoFar()) {
    if (it.meta.store == Store::Database && !it.removed) registrations += objectOf(it);
  }
  const auto kinds = snapshot.origin == Origin::Cluster ? nullptr : snapshot.kinds;
  if (stored_ == std::pair(kinds, registrations)) return;
  std::vector<std::string> objects;
  if (kinds) db_.read([&](history::Database& db) { objects = history::loadObjects(db); });
  stored_ = {kinds, registrations};
  listBegan(kFromDatabase);
  json::Parser parser;
  for (const std::string& text : objects) {
    const json::Value object = parser.parse(text), metadata = object["metadata"];
    const std::string kind = object["kind"].string();
    note(kFromDatabase,
         {kind, fmt::format("{}/{}/{}", kind, metadata["namespace"].text(), metadata["name"].text()), text});
  }
  for (const Registration& it : snapshot.all<Registration>().seenSoFar()) {
    if (it.meta.store == Store::Database && !it.removed)
      note(kFromDatabase, {"ExtendedResource", it.meta.name, objectOf(it)});
  }
  listEnded(kFromDatabase);
}

/// A list waits for the disk, so that a large cluster's objects are never all in memory as text.
void SpecRecorder::flushIfLong() {
  if (const std::lock_guard lock(mutex_); waiting_.size() < kBatch || failing_) return;
  try {
    flush();
  } catch (const Error&) {
    return;  // The recorder's own flush reports it.
  }
}

/// So the queue has at most one entry for each object that exists, and one for each that is open in the file.
void SpecRecorder::keepOnlyLastChanges() {
  struct Span {
    bool stored;  ///< The file has an open row, which the object's first change was to end.
    size_t last;
  };
  std::map<std::pair<std::string, int64_t>, Span> objects;
  for (size_t i = 0; i < waiting_.size(); ++i) {
    const Change& change = waiting_[i];
    objects.try_emplace({change.spec.source, change.spec.key}, Span{change.replaces, i}).first->second.last = i;
  }
  std::deque<Change> kept;
  for (size_t i = 0; i < waiting_.size(); ++i) {
    Change& change = waiting_[i];
    const Span& object = objects.at({change.spec.source, change.spec.key});
    const bool cameAndWent = !object.stored && change.text.empty();
    if (i != object.last || cameAndWent) continue;
    change.replaces = object.stored;
    kept.push_back(std::move(change));
  }
  waiting_ = std::move(kept);
}

size_t SpecRecorder::waiting() {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

void SpecRecorder::flush() {
  const std::lock_guard oneAtATime(flushing_);
  std::unique_lock lock(mutex_);
  while (!waiting_.empty()) {
    const auto end = waiting_.begin() + static_cast<int64_t>(std::min(waiting_.size(), kBatch));
    std::vector<Change> batch(std::make_move_iterator(waiting_.begin()), std::make_move_iterator(end));
    waiting_.erase(waiting_.begin(), end);
    lock.unlock();
    try {
      db_.transact([&] {
        for (const Change& it : batch) {
          if (it.replaces) history::endSpec(db_, it.spec.source, it.spec.key, it.time);
          if (!it.text.empty()) history::beginSpec(db_, it.spec, it.kind, it.text, it.time);
        }
      });
    } catch (const Error&) {
      lock.lock();
      failing_ = true;
      waiting_.insert(waiting_.begin(), std::make_move_iterator(batch.begin()), std::make_move_iterator(batch.end()));
      keepOnlyLastChanges();
      throw;
    }
    lock.lock();
    failing_ = false;
  }
}

}  // namespace allot
