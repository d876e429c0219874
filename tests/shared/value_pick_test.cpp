#include <gtest/gtest.h>

#include "shared/base/error.h"
#include "shared/json/value.h"

namespace allot {

TEST(Value, PicksMembersInAnyOrderAsLookingThemUpWould) {
  json::Parser parser;
  const std::array<std::string_view, 3> keys{"a", "bb", "c"};
  std::vector<json::Value> found;
  parser.parse(R"({"c": 1, "x": 2, "a": 3, "c": 4})").pick(keys, found);
  EXPECT_EQ(std::tuple(found[0].scalar(), found[1].scalar(), found[2].scalar()), std::tuple("3", "", "4"));
  EXPECT_THROW(parser.parse(R"({"bB": 1})").pick(keys, found), Error);
}

}  // namespace allot
