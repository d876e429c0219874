#include "aggregator/store/series/packed_series.h"

#include "aggregator/store/series/journal.h"
#include "aggregator/store/series/overlap.h"
#include "aggregator/store/series/series.h"
#include "core/history/other_names.h"

namespace allot::history {
namespace {

/// More samples than this take more room than a row with its sums.
constexpr size_t kMaxPackedSamples = 120;

/// The texts of a packed series. The first is its level, its kind and whether it is outside, as three digits.
enum SeriesText : uint8_t {
  kTextOfKinds,
  kTextOfNode,
  kTextOfNamespace,
  kTextOfOwnerKind,
  kTextOfOwnerName,
  kTextOfPod,
  kTextOfContainer,
  kTextOfCgroup,
  kTextOfPodUid,
  kTextOfContainerId,
};

std::string otherNameOfPacked(const Series& series) {
  return otherWorkloadName({series.ownerKind, series.ownerName}, series.pod, [] { return Labels(); });
}

/// A frame in the journal or the outbox knows its series only by their ids.
bool hasFramesWaiting(Database& db, const Series& series) {
  Rows row = db.query(
      "SELECT since, until, touched >= (SELECT queued FROM outbox ORDER BY id LIMIT 1) FROM series WHERE id = ?",
      series.id);
  if (!row.next() || row.time(1) == Time::max() || row.boolean(2)) return true;
  return extentOfFrames(db, series.nodeId, row.time(0), row.time(1) + 1ms).has_value();
}

std::vector<Slice> sealedSamplesOf(Database& db, const Series& series) {
  std::vector<Slice> samples;
  for (Time hour = floorTo(series.first, kSealEvery); hour <= series.last; hour += kSealEvery)
    std::ranges::move(loadChunk(db, kSamples, hour, series.id, Depth::Settings), std::back_inserter(samples));
  return samples;
}

RowToPack seriesToPack(const Series& series, std::vector<Slice> samples) {
  for (Slice& sample : samples) sample.time -= series.first.time_since_epoch();
  const std::string kinds =
      fmt::format("{}{}{:d}", static_cast<int>(series.level), static_cast<int>(series.kind), series.outside);
  return {{series.first,
           series.last,
           {kinds, series.node, series.ns, series.ownerKind, series.ownerName, series.pod, series.container,
            series.cgroup, series.podUid, series.containerId},
           encodeChunk(samples)},
          {series.node, series.ns, series.pod, series.container, series.cgroup, packedNameOf(series.ownerName),
           packedNameOf(otherNameOfPacked(series))}};
}

/// Empty where `filter` leaves it out. It has no id of its node yet.
std::optional<Series> packedSeriesIn(const PackReader& row, const SeriesFilter& filter) {
  Series series;
  const std::string kinds = row.text(kTextOfKinds);
  series.level = static_cast<Level>(kinds.at(0) - '0');
  series.kind = static_cast<CgroupKind>(kinds.at(1) - '0');
  series.outside = kinds.at(2) == '1';
  const bool countsAsPod = filter.level == Level::Pod && series.level == Level::Container && series.outside;
  if (filter.level && filter.level != series.level && !countsAsPod) return std::nullopt;

  const auto read = [&](std::string& name, SeriesText text, const std::string& wanted) {
    name = row.text(text);
    return wanted.empty() || name == wanted;
  };
  const bool hasNames = read(series.node, kTextOfNode, filter.node) && read(series.ns, kTextOfNamespace, filter.ns) &&
                        read(series.pod, kTextOfPod, filter.pod) &&
                        read(series.container, kTextOfContainer, filter.container) &&
                        read(series.cgroup, kTextOfCgroup, filter.cgroup);
  if (!hasNames) return std::nullopt;
  series.ownerKind = row.text(kTextOfOwnerKind);
  series.ownerName = row.text(kTextOfOwnerName);
  series.otherWorkload = otherNameOfPacked(series);
  if (!isWorkload(series.ownerKind, series.ownerName, filter.workload) &&
      !isOtherName(series.otherWorkload, filter.workload))
    return std::nullopt;

  series.podUid = row.text(kTextOfPodUid);
  series.containerId = row.text(kTextOfContainerId);
  series.first = row.since();
  series.last = row.until();
  series.packed.push_back({row.since(), std::string(row.bytes())});
  return series;
}

}  // namespace

std::vector<EndedRow> findEndedSeries(Database& db, Time time, int64_t most) {
  // The other name of a ReplicaSet's pod depends on labels, which a pack of series doesn't have. Level 3 is Node.
  static const std::string kSql = fmt::format(
      "SELECT id, until, since, namespace || ' ' || pod || ' ' || cgroup || ' ' || container"
      " FROM series INDEXED BY series_by_time WHERE {} = {} AND until >= ?1 AND until < ?2 AND since >= ?1"
      " AND level != 3 AND owner_kind NOT IN ('ReplicaSet', 'ReplicationController') ORDER BY until DESC LIMIT ?3",
      magnitudeOf(), kShortestMagnitude);
  std::vector<EndedRow> ended;
  for (Rows rows = db.query(kSql.c_str(), readHorizons(db)[kSamples], time, most); rows.next();)
    ended.push_back(
        {rows.integer(0), PackContent::Series, rows.time(1), kShortestMagnitude, rows.string(3), rows.time(2)});
  return ended;
}

std::optional<RowToPack> takeEndedSeries(Database& db, int64_t id) {
  const std::optional<Series> series = seriesWithId(db, id);
  if (!series || hasFramesWaiting(db, *series)) return std::nullopt;
  std::vector<Slice> samples = sealedSamplesOf(db, *series);
  const bool hasEverySample =
      !samples.empty() && samples.front().time == series->first && samples.back().time == series->last;
  if (!hasEverySample || samples.size() > kMaxPackedSamples) return std::nullopt;
  deleteChunksOf(db, id, series->first, series->last);
  db.run("DELETE FROM series WHERE id = ?", id);
  return seriesToPack(*series, std::move(samples));
}

void readPackedSeries(Database& db, const SeriesFilter& filter, const std::function<bool(Series)>& visit) {
  if (filter.level == Level::Node) return;
  ByName<int64_t> nodeIds;
  const PackFilter packs{
      PackContent::Series,
      filter.from,
      filter.until,
      {filter.node, filter.ns, filter.pod, filter.container, filter.cgroup, packedNameOf(filter.workload)}};
  readPacks(db, packs, [&](const PackReader& row) {
    std::optional<Series> series = packedSeriesIn(row, filter);
    if (!series) return true;
    const auto [node, isNew] = nodeIds.try_emplace(series->node);
    if (isNew) node->second = findNodeId(db, series->node).value_or(0);
    series->nodeId = node->second;
    return visit(std::move(*series));
  });
}

std::vector<Slice> packedSlicesOf(const Series& series, size_t tier, Depth depth) {
  std::vector<Slice> slices;
  for (const PackedSamples& part : series.packed) {
    for (Slice& sample : decodeChunk(part.bytes, depth)) {
      sample.time += part.first.time_since_epoch();
      slices.push_back(std::move(sample));
    }
  }
  sortByTime(slices);
  // Each tier is summed from the one before, as in sealing, so that the means are rounded alike.
  for (size_t coarser = kFiveMinutes; coarser <= tier; ++coarser)
    slices = sumBySteps(slices, kTiers.at(coarser).step, depth == Depth::Histograms);
  return slices;
}

}  // namespace allot::history
