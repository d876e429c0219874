#include "aggregator/controllers/release.h"

#include "aggregator/controllers/patches.h"

namespace allot {

std::vector<const Pod*> liftGates(kube::Client& client, const Snapshot& snapshot, std::string_view ns,
                                  std::vector<std::string>& warnings) {
  // A strategic merge takes the one gate out by name, whatever else has happened to the pod.
  const std::string patch =
      fmt::format(R"({{"spec":{{"schedulingGates":[{{"$patch":"delete","name":"{}"}}]}}}})", kSchedulingGateName);
  std::vector<const Pod*> lifted;
  for (const PodPtr& pod : snapshot.pods()) {
    if (!pod->gated() || (!ns.empty() && pod->ns != ns)) continue;
    const http::Response response =
        client.send({"PATCH", pathOf(*pod), {{"content-type", "application/strategic-merge-patch+json"}}, patch});
    if (response.ok()) lifted.push_back(pod.get());
    if (!response.ok() && response.status != 404)
      warnings.push_back(fmt::format("{} stays gated: {}", pod->key(), http::errorOf(response).what()));
  }
  return lifted;
}

}  // namespace allot
