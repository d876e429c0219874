// allot-schedule-pods FILE...: schedules the Pending pods of the files one after another, and prints how many got a
// node and the seconds that it took. That covers what kube-scheduler counts as its algorithm, and binding each pod
// besides.

#include <fmt/core.h>

#include "aggregator/cluster/files/files.h"
#include "core/scheduler/simulation.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace allot;
  Caches caches(Origin::Files);
  loadFiles({argv + 1, argv + argc}, caches, {});
  const Snapshot snapshot = caches.snapshot();
  Gaps gaps;
  Simulation simulation(snapshot, gaps);

  int64_t placed = 0;
  const auto started = std::chrono::steady_clock::now();
  for (const PodPtr& pod : snapshot.pods()) {
    const std::optional<NodeId> node = pod->node.empty() ? simulation.selectNode(*pod) : std::nullopt;
    if (!node) continue;
    simulation.bind(*pod, *node);
    ++placed;
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
  fmt::print("{{\"placed\": {}, \"seconds\": {}}}\n", placed, taken.count());
}
