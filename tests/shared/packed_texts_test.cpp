#include "shared/base/packed_texts.h"

#include <gtest/gtest.h>

#include <random>

#include "shared/json/yaml.h"

namespace allot {

TEST(PackedTexts, GivesBackTextsOfAnySizeInOrder) {
  std::mt19937 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<std::string> given{std::string(5'000'000, 'a'), ""};
  for (int i = 0; i < 300; ++i) given.push_back(std::to_string(i) + std::string(engine() % 90'000, 'b'));
  given.insert(given.begin() + 100, std::string(5'000'000, 'c'));
  PackedTexts packed;
  for (const std::string& text : given) packed.add(text);
  EXPECT_EQ(packed.size(), given.size());

  std::vector<std::string> taken;
  packed.drain([&](std::span<const std::string_view> texts) { taken.insert(taken.end(), texts.begin(), texts.end()); });
  EXPECT_TRUE(taken == given);
  EXPECT_EQ(packed.size(), 0U);
}

TEST(YamlOutline, SetsApartOnlyTheItemsThatCount) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"items: [1, {a: 2}]\nkind: List", R"({"items":[],"kind":"List"} 1 {"a":2})"},
      {"items: [1]\nitems: [2]", R"({"items":[]} 2)"},
      {"items: [1]\nitems: 2", R"({"items":2})"},
      {"items: [1]\n<<: {items: [2]}", R"({"items":[2]})"},
      {"<<: {items: [2]}\nitems: [1]", R"({"items":[]} 1)"},
      {"items: &all [1]\nmore: *all", R"({"items":[1],"more":[1]})"},
      {"items: [&one 1, *one]", R"({"items":[]} 1 1)"},
      {"spec: {items: [1]}", R"({"spec":{"items":[1]}})"},
      {"items: [1]\n---\na: 2", R"({"items":[]} 1{"a":2})"},
  };
  for (const auto& [yaml, expected] : cases) {
    std::string found;
    std::vector<std::string> warnings;
    json::outlineYaml(yaml, warnings, {}, [&](json::YamlOutline& outline) {
      found += outline.envelope;
      outline.items.drain([&](std::span<const std::string_view> items) {
        for (const std::string_view item : items) found += " " + std::string(item);
      });
    });
    EXPECT_EQ(found, expected) << yaml;
  }
}

}  // namespace allot
