#include "shared/kube/watch.h"

#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "shared/http/server.h"

namespace allot {
namespace {

class FailureObserver : public kube::Observer {
 public:
  void listBegan() override {}
  void listed(const json::Value& /*object*/) override {}
  void listEnded() override {}
  void changed(const json::Value& /*object*/) override {}
  void deleted(const json::Value& /*object*/) override {}
  void health(const Error* failure) override {
    const auto* lost = dynamic_cast<const http::ConnectionLost*>(failure);
    std::call_once(once_, [&] { firstWasSilence.set_value(lost != nullptr && lost->details().timedOut); });
  }

  std::promise<bool> firstWasSilence;

 private:
  std::once_flag once_;
};

TEST(Watch, FailsOnceItIsSilentPastItsEnd) {
  const auto neverEndsAWatch = [](const http::Request& request) {
    if (!contains(request.target, "watch=true")) return http::jsonResponse(R"({"metadata":{"resourceVersion":"1"}})");
    return http::Response{.stream = [] { return std::string(); }};
  };
  const http::Server server({.address = http::parseListenAddress("127.0.0.1:0"), .handler = neverEndsAWatch});
  const auto cluster = std::make_shared<kube::Cluster>(kube::Config{.server = http::parseOrigin(server.url())});
  FailureObserver observer;
  std::future<bool> wasSilence = observer.firstWasSilence.get_future();
  const std::jthread watcher([&](const std::stop_token& stop) {
    kube::watch(cluster, {"/api/v1/pods"}, observer, stop, {.shortest = 1s, .longest = 1s, .grace = 0s});
  });
  ASSERT_EQ(wasSilence.wait_for(30s), std::future_status::ready);
  EXPECT_TRUE(wasSilence.get());
}

}  // namespace
}  // namespace allot
