#include "aggregator/cluster/decode/sharing.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <future>

#include "aggregator/cluster/decode/decode.h"

namespace allot {

TEST(SharingPool, GivesTheValueItWasGivenWhateverTheHash) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& values) {
    SharingPool<int> pool;
    std::vector<std::shared_ptr<const int>> held;
    for (const uint8_t value : values) RC_ASSERT(*held.emplace_back(pool.share(value % 8, value % 3)) == value % 8);
  }));
}

TEST(SharingPool, KeepsOnlyWhatOthersHold) {
  SharingPool<int> pool;
  const std::shared_ptr<const int> held = pool.share(0, 0);
  const std::weak_ptr<const int> dropped = pool.share(1, 1);
  EXPECT_TRUE(dropped.expired());
  for (int value = 2; value < 5000; ++value) pool.share(value, value);
  EXPECT_EQ(pool.share(0, 0), held);
}

TEST(SharingPool, LetsThePodsOfATemplateShareAcrossThreads) {
  const auto decode = [](int port) {
    const std::string text = fmt::format(
        R"({{"metadata": {{"name": "p", "labels": {{"app": "web"}}}},
            "spec": {{"containers": [{{"name": "main", "ports": [{{"hostPort": {}}}]}}]}}}})",
        port);
    return readPod(json::Parser().parse(text));
  };
  const Pod first = decode(80);
  Pod second = std::async(std::launch::async, decode, 80).get();
  EXPECT_EQ(&first.labels.all(), &second.labels.all());
  EXPECT_EQ(first.effective, second.effective);
  EXPECT_EQ(first.constraints, second.constraints);
  EXPECT_EQ(decode(81).constraints->hostPorts.at(0).port, 81);

  second.labels.set("app", "db");
  EXPECT_EQ(first.labels.all().at("app"), "web");
}

}  // namespace allot
