#include "aggregator/cluster/decode/decode.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace allot {

TEST(Decode, TellsAnEvictionFromARefusalWhateverTheMessageSays) {
  struct Case {
    std::string name;
    std::string status;
    bool evicted = false;
  };
  const std::vector<Case> cases{
      {"a running pod is evicted", R"("reason": "Evicted", "containerStatuses": [{"name": "app"}])", true},
      {"it is evicted while it initializes", R"("reason": "Evicted", "initContainerStatuses": [{"name": "a"}])", true},
      {"only the condition shows it", R"("reason": "Evicted", "conditions": [{"type": "DisruptionTarget"}])", true},
      {"the kubelet refuses to start it", R"("reason": "Evicted")", false},
      {"a refused pod was scheduled", R"("reason": "Evicted", "conditions": [{"type": "PodScheduled"}])", false},
      {"it fails for another reason", R"("reason": "Terminated", "conditions": [{"type": "DisruptionTarget"}])", false},
  };
  json::Parser parser;
  for (const Case& each : cases) {
    for (const char* message : {"Pod was rejected: no disk space", "The node was low on resource: memory."}) {
      const std::string text = fmt::format(
          R"({{"metadata": {{"name": "web"}}, "spec": {{}}, "status": {{"phase": "Failed", "message": "{}", {}}}}})",
          message, each.status);
      EXPECT_EQ(readPod(parser.parse(text)).eviction.has_value(), each.evicted) << each.name << ": " << message;
    }
  }
}

}  // namespace allot
