#include "aggregator/api/plans/subject.h"

#include "core/history/series.h"
#include "shared/base/error.h"

namespace allot::api {
namespace {

/// Those that have a node too.
std::vector<const Pod*> podsCalled(const Snapshot& snapshot, std::string_view ns, std::string_view name) {
  const size_t slash = name.find('/');
  const bool mayBePod = slash == std::string_view::npos || lowercase(name.substr(0, slash)) == "pod";
  if (const Pod* pod = mayBePod ? snapshot.pod(ns, name.substr(slash + 1)) : nullptr) return {pod};
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : snapshot.podsIn(ns)) {
    if (isWorkload(pod->owner.kind, pod->owner.name, name)) pods.push_back(pod.get());
  }
  return pods;
}

}  // namespace

std::vector<const Pod*> pendingPodsOf(const Snapshot& snapshot, const std::string& ns, const std::string& subject) {
  std::vector<const Pod*> pods = podsCalled(snapshot, ns, subject);
  const size_t slash = subject.find('/');
  if (pods.empty() && slash != std::string::npos && slash + 1 < subject.size())
    pods = podsCalled(snapshot, subject.substr(0, slash), subject.substr(slash + 1));
  if (pods.empty()) {
    fail(Fault::NotFound, "there is no pod {0}, and no workload {0} that has pods{1}", quote(subject),
         slash == std::string::npos ? ", in namespace " + quote(ns) : "");
  }
  std::erase_if(pods, [](const Pod* pod) { return !pod->node.empty() || pod->finished() || pod->terminating; });
  return pods;
}

}  // namespace allot::api
