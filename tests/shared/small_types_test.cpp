#include <gtest/gtest.h>

#include <cmath>

#include "shared/base/shared_text.h"
#include "shared/base/small_optional.h"
#include "shared/model/report.h"

namespace allot {
namespace {

TEST(SmallOptional, NoValueIsMistakenForNone) {
  constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
  EXPECT_EQ(SmallOptional<Bytes>().get(), std::nullopt);
  EXPECT_EQ(SmallOptional<double>(std::optional<double>()).get(), std::nullopt);
  EXPECT_EQ(SmallOptional<Bytes>(Bytes(0)).get(), Bytes(0));
  EXPECT_EQ(SmallOptional<double>(-0.0).get(), 0.0);
  EXPECT_EQ(SmallOptional<int64_t>(kLowest).get(), kLowest + 1);
  EXPECT_TRUE(std::isnan(SmallOptional<double>(std::nan("")).value_or(0)));
}

TEST(SharedText, TextsOutliveTheirBlockAndPartsShareItsCharacters) {
  SharedText path, id, other;
  {
    TextBlock block;
    path = block.add("/kubepods/pod1/cri-abc.scope");
    id = block.add("abc", path);
    other = block.add(std::string(1000, 'x'), path);
  }
  EXPECT_EQ(id.view(), "abc");
  EXPECT_EQ(id.view().data(), path.view().data() + path.view().find("abc"));
  path = {};
  EXPECT_EQ(id.view(), "abc");
  EXPECT_EQ(other.view(), std::string(1000, 'x'));
}

TEST(SharedText, AReportKeepsNamesThatArePartsOfOneAnotherApart) {
  const Report report = parseReport(R"({"node": "n", "spool": "s", "sequence": 1, "time": "2026-01-01T00:00:00Z",
    "capacity": {"cpu": 1, "memory": 1}, "cgroups": [
      {"path": "/a/12", "kind": "container", "podUid": "u1", "containerId": "12", "namespace": "shop", "pod": "web-1"},
      {"path": "/b", "kind": "container", "podUid": "u", "containerId": "3", "namespace": "shops", "pod": "web"},
      {"path": "/c", "kind": "service"}]})");
  std::vector<std::string> names;
  for (const CgroupReport& it : report.measurement->cgroups)
    names.push_back(fmt::format("{} {} {} {}/{}", it.path, it.podUid, it.containerId, it.ns, it.pod));
  EXPECT_EQ(names, (std::vector<std::string>{"/a/12 u1 12 shop/web-1", "/b u 3 shops/web", "/c   /"}));
}

}  // namespace
}  // namespace allot
