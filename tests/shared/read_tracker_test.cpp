#include "shared/json/read_tracker.h"

#include <gtest/gtest.h>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/files/specs.h"
#include "shared/base/error.h"
#include "shared/json/value.h"

namespace allot {

TEST(ReadTracker, KeepsWhatADecoderReadAndNoSecret) {
  json::Parser parser;
  const json::Value pod = parser.parse(R"({"type": "ADDED", "object": {
    "metadata": {"name": "a", "resourceVersion": "7", "labels": {"é": "\"b\""}, "annotations": {"last-applied": "secret"}},
    "spec": {"tolerations": [{"operator": "Exists"}], "volumes": [{"secret": {}}, {"ephemeral": {"size": "secret"}}],
      "containers": [{"name": "c", "args": ["secret"], "env": [{"value": "secret"}], "resources": {"limits": {"cpu": 0.1}}}]}}})")
                              ["object"];
  const std::string text = partsRead(pod, [&] { readPod(pod); });
  EXPECT_FALSE(contains(text, "secret") || contains(text, "resourceVersion")) << text;
  json::Parser again;
  const Pod kept = readPod(again.parse(text)), whole = readPod(pod);
  EXPECT_EQ(kept.labels, whole.labels);
  EXPECT_EQ(*kept.effective, *whole.effective);
  EXPECT_EQ(kept.constraints, whole.constraints);
  EXPECT_EQ(kept.constraints->unmodelled, std::vector<std::string>{"volumes"});
}

TEST(Value, PicksMembersInAnyOrderAsLookingThemUpWould) {
  json::Parser parser;
  const std::array<std::string_view, 3> keys{"a", "bb", "c"};
  std::vector<json::Value> found;
  parser.parse(R"({"c": 1, "x": 2, "a": 3, "c": 4})").pick(keys, found);
  EXPECT_EQ(std::tuple(found[0].scalar(), found[1].scalar(), found[2].scalar()), std::tuple("3", "", "4"));
  EXPECT_THROW(parser.parse(R"({"bB": 1})").pick(keys, found), Error);
}

}  // namespace allot
