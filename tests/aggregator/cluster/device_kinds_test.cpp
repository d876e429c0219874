#include <gtest/gtest.h>

#include "aggregator/cluster/decode/devices.h"
#include "aggregator/cluster/kinds/stored_fields.h"
#include "core/model/kinds/devices.h"
#include "shared/base/error.h"

namespace allot::test {
namespace {

template <class Read>
auto readWhenStored(std::string_view kind, const std::string& text, Read read) {
  json::Parser parser;
  const std::string stored = storedFieldsOf(parser.parse(text), kind);
  EXPECT_FALSE(contains(stored, "SECRET")) << stored;
  return read(parser.parse(stored));
}

const std::string kOpaqueConfig = R"("config": [{"opaque": {"parameters": "SECRET"}}])";
const std::string kDeviceClaimSpec = R"("spec": {"devices": {"constraints": [{"matchAttribute": "d/a"}], "requests": [
  {"name": "a", "exactly": {"deviceClassName": "gpu", "count": 2, "selectors": [{"cel": {"expression": "true"}}]}},
  {"name": "b", "exactly": {"deviceClassName": "gpu", "allocationMode": "All", "capacity": {"requests": {}}}},
  {"name": "c", "firstAvailable": [{"name": "x"}]}], )" +
                                     kOpaqueConfig + "}}";

TEST(DeviceKinds, HistoryKeepsAClaimWithoutItsConfig) {
  const std::string status = R"("status": {"reservedFor": [{"name": "p"}], "devices": [{"data": "SECRET"}],
    "allocation": {"nodeSelector": {"nodeSelectorTerms": [{}]}, "devices": {"results": [
      {"driver": "d", "pool": "p", "device": "0"}, {"device": "1", "adminAccess": true}], )" +
                             kOpaqueConfig + "}}}";
  const ResourceClaim claim =
      readWhenStored(ResourceClaim::kKind, "{" + kDeviceClaimSpec + ", " + status + "}", readResourceClaim);
  const ResourceClaim::Allocation allocation = claim.allocation.value_or(ResourceClaim::Allocation());
  ASSERT_EQ(allocation.devices.size(), 1U);
  EXPECT_EQ(allocation.devices[0].key(), "d/p/0");
  EXPECT_EQ(allocation.nodeSelector.size(), 1U);
  EXPECT_EQ(claim.reservedFor, std::vector<std::string>{"p"});

  const ResourceClaimTemplate claimTemplate =
      readWhenStored(ResourceClaimTemplate::kKind, "{\"spec\": {" + kDeviceClaimSpec + "}}", readResourceClaimTemplate);
  for (const DeviceClaim& spec : {claim.spec, claimTemplate.spec}) {
    EXPECT_EQ(spec.unmodelled, "constraints between devices");
    ASSERT_EQ(spec.requests.size(), 3U);
    EXPECT_EQ(spec.requests[0].count, 2);
    EXPECT_EQ(spec.requests[0].selectors, std::vector<std::string>{"true"});
    EXPECT_EQ(spec.requests[1].count, std::nullopt);
    EXPECT_EQ(spec.requests[1].unmodelled, "consumable capacity");
    EXPECT_EQ(spec.requests[2].unmodelled, "firstAvailable");
  }
}

TEST(DeviceKinds, HistoryKeepsClassesAndSlices) {
  const std::string deviceClass =
      R"({"spec": {"selectors": [{"cel": {"expression": "true"}}], )" + kOpaqueConfig + "}}";
  EXPECT_EQ(readWhenStored(DeviceClass::kKind, deviceClass, readDeviceClass).selectors.size(), 1U);

  const ResourceSlice slice = readWhenStored(ResourceSlice::kKind, R"({"spec": {"driver": "d", "allNodes": true,
    "pool": {"name": "p", "generation": 3}, "devices": [{"name": "0", "taints": [{"key": "k"}],
    "attributes": {"cores": {"int": 8}}, "capacity": {"other/memory": {"value": "1Gi"}}}]}})",
                                             readResourceSlice);
  EXPECT_EQ(slice.generation, 3);
  ASSERT_EQ(slice.devices.size(), 1U);
  EXPECT_EQ(slice.devices[0].unmodelled, "taints");
  EXPECT_TRUE(slice.devices[0].attributes.at("d/cores") == DeviceValue(int64_t{8}));
  EXPECT_TRUE(slice.devices[0].capacity.at("other/memory") == DeviceValue(Quantity::parse("1Gi")));
}

TEST(DeviceKinds, AnErrorNamesTheField) {
  const auto errorOf = [](auto read, std::string_view text) -> std::string {
    try {
      json::Parser parser;
      read(parser.parse(text));
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  EXPECT_PRED2(contains, errorOf(readPodDevices, R"({"spec": {"resourceClaims": [{"name": "a"}]}})"),
               "spec.resourceClaims[0]");
  EXPECT_PRED2(contains, errorOf(readResourceClaim, R"({"spec": {"devices": {"requests": [{"name": "a"}]}}})"),
               "spec.devices.requests[0].exactly");
  EXPECT_PRED2(contains, errorOf(readResourceSlice, R"({"spec": {"driver": "d"}})"), "nodeName");
}

}  // namespace
}  // namespace allot::test
