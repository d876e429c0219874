#include <gtest/gtest.h>

#include <future>

#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "tests/aggregator/store/scratch_folder.h"

namespace allot {

TEST(Readers, AreAnsweredWhileTheWriterIsBusy) {
  const test::ScratchFolder folder;
  api::Service service(Origin::Hosts, folder.path() + "/h.db", nullptr);
  for (const char* route : {"decisions", "firings", "findings?state=all", "ooms", "ooms/stream", "usage"}) {
    std::future<http::Response> answer;
    service.db.transact([&] {
      answer = std::async(std::launch::async,
                          [&] { return api::handle(service, {.target = std::string("/api/v1/") + route}); });
      EXPECT_EQ(answer.wait_for(10s), std::future_status::ready) << route;
    });
    EXPECT_EQ(answer.get().status, 200) << route;
  }
}

}  // namespace allot
