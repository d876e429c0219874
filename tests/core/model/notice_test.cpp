#include <gtest/gtest.h>

#include "core/model/notice_codes.h"

namespace allot::test {

TEST(Notices, ALimitedCallerGetsThemByCodeAndObject) {
  struct Case {
    std::string name;
    NoticeCode code;
    std::optional<ObjectRef> about;
    std::string ns;
    bool visible;
  };
  const ObjectRef inShop{"Deployment", "shop", "web"};
  const std::vector<Case> cases{
      {"a new code is closed", {"new-code"}, inShop, "shop", false},
      {"one about the answer itself", notice::kTruncated, std::nullopt, "", true},
      {"one about their namespace", notice::kTargetMissing, inShop, "shop", true},
      {"one about another namespace", notice::kTargetMissing, inShop, "bank", false},
      {"one without an object", notice::kTargetMissing, std::nullopt, "shop", false},
      {"one about no namespace, asked for none", notice::kTargetMissing, ObjectRef{"Node", "", "a"}, "", false},
  };
  for (const Case& row : cases) {
    const Notices visible = visibleToLimitedCaller({{row.code, row.about, "text", "a secret address"}}, row.ns);
    EXPECT_EQ(textsOf(visible), row.visible ? std::vector<std::string>{"text"} : std::vector<std::string>{})
        << row.name;
  }
}

}  // namespace allot::test
