#include "shared/json/yaml.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/json/yaml_scalar.h"

namespace allot::json {

TEST(YamlErrors, BlameATabOnlyIfItIsTheProblem) {
  struct Case {
    std::string name;
    std::string text;
    bool blamesTab = false;
  };
  const std::vector<Case> cases{
      {"a tab indents a key", "a:\n\tb: 1\n", true},
      {"a tab follows spaces", "a:\n  \tb: 1\n", true},
      {"another bad character is on a line with a tab", "a: @b\t# c\n", false},
      {"a quote is not closed", "a: \"b\n", false},
  };
  for (const Case& each : cases) {
    std::vector<std::string> warnings;
    try {
      yamlToJson(each.text, warnings, [](std::string_view, size_t) {});
      ADD_FAILURE() << each.name << ": it was accepted";
    } catch (const Error& error) {
      EXPECT_EQ(contains(error.what(), "a tab"), each.blamesTab) << each.name << ": " << error.what();
    }
  }
}

TEST(YamlScalars, ReadIntegersInEachBase) {
  const ByName<std::optional<std::string>> cases{{"0", "0"},     {"10", "10"},        {"010", "8"},     {"0o17", "15"},
                                                 {"0x1f", "31"}, {"0b11", "3"},       {"-0x10", "-16"}, {"09", "9"},
                                                 {"0.5", "0.5"}, {"0x", std::nullopt}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(resolvePlainScalar(text), expected) << text;
}

}  // namespace allot::json
