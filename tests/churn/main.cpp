// allot-churn SCENARIO FILE: records a cluster's churn in the history file FILE, with the aggregator's own code and a
// simulated clock. After each simulated day it prints a line of JSON with what it then takes of memory and disk.

#include <malloc.h>

#include "aggregator/recording/allocations.h"
#include "aggregator/recording/intake.h"
#include "aggregator/recording/specs.h"
#include "aggregator/recording/status_kills.h"
#include "aggregator/recording/tracker.h"
#include "aggregator/store/maintenance/history_file.h"
#include "aggregator/store/maintenance/retention.h"
#include "aggregator/store/series/journal.h"
#include "tests/churn/simulated_clock.h"
#include "tests/churn/simulated_cluster.h"

namespace allot::churn {
namespace {

constexpr Duration kUpkeepEvery = 10min;

/// Does what the threads of `Recorder` do, one after the other.
class SimulatedAggregator {
 public:
  SimulatedAggregator(const Scenario& scenario, const std::string& path)
      : scenario_(scenario),
        db_(path),
        kills_(caches_, db_, scenario.retention),
        cluster_(scenario, caches_, specs_, [this](Report report) {
          const Time sentAt = report.time;
          takeReport(caches_, db_, archive_, std::move(report), sentAt);
        }) {
    db_.script("PRAGMA synchronous = OFF");
  }

  void playUntil(Time end) {
    while (now() < end) {
      cluster_.playUntil(std::min(floorTo(cluster_.nextEvent(), 1s) + 1s, end));
      record();
      if (floorTo(now(), kUpkeepEvery) != floorTo(lastUpkeep_, kUpkeepEvery)) keepUp();
    }
  }

  void printState() {
    // SQLite's caches grow with the file up to a fixed size, which would hide a leak.
    db_.script("PRAGMA shrink_memory");
    db_.read([](history::Database& reader) { reader.script("PRAGMA shrink_memory"); });
    const auto heap = mallinfo2();
    const history::Database::Size size = db_.size();
    fmt::print(R"({{"finishedPods": {}, "heapBytes": {}, "fileBytes": {}, "usedBytes": {}, "notices": {}}})"
               "\n",
               cluster_.finishedPods(), heap.uordblks + heap.hblkhd, size.file.value, size.used.value,
               caches_.snapshot().notices.size());
  }

 private:
  void record() {
    kills_.record(caches_.pods.takeKilled(), now());
    specs_.flush();
    forgetSilentHosts(caches_, now());
    const Snapshot snapshot = caches_.snapshot();
    allocations_.record(snapshot);
    findings_.update(snapshot);
  }

  void keepUp() {
    lastUpkeep_ = now();
    db_.transact([&] {
      for (const history::NodeHour& hour : history::hoursToSeal(db_, now())) history::seal(db_, hour);
    });
    history::prune(db_, now(), scenario_.retention, {});
  }

  const Scenario& scenario_;
  Caches caches_{Origin::Cluster};
  history::HistoryFile db_;
  history::Archive archive_{db_};
  SpecRecorder specs_{db_, Origin::Cluster};
  AllocationRecorder allocations_{db_};
  FindingTracker findings_{db_, true};
  StatusKillRecorder kills_;
  SimulatedCluster cluster_;
  Time lastUpkeep_;
};

}  // namespace
}  // namespace allot::churn

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace allot;
  if (argc != 3) return 2;
  const churn::Scenario scenario = churn::readScenario(argv[1]);
  churn::setClock(scenario.from);
  churn::SimulatedAggregator aggregator(scenario, argv[2]);
  while (now() < scenario.until) {
    aggregator.playUntil(std::min(now() + 24h, scenario.until));
    aggregator.printState();
  }
}
