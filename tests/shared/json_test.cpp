#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "shared/base/error.h"
#include "shared/json/outline.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/json/yaml.h"

namespace allot::json {

static std::string asJson(std::string_view yaml) {
  std::string all;
  std::vector<std::string> warnings;
  Parser parser;
  yamlToJson(yaml, warnings, [&](std::string_view text, size_t /*line*/) { all += parser.parse(text).dump(); });
  return all;
}

TEST(Yaml, TypesScalarsAsKubernetesDoes) {
  EXPECT_EQ(asJson("[yes, Off, 'yes', ~, 010, 0x10, 1_000, 1Gi, !!str 5]"),
            R"([true,false,"yes",null,8,16,1000,"1Gi","5"])");
}

TEST(Yaml, MergesAndSkipsEmptyDocuments) {
  EXPECT_EQ(asJson("---\n---\n# none\n---\na: &a {x: 1}\nb: {<<: *a, z: 2}\n"), R"({"a":{"x":1},"b":{"x":1,"z":2}})");
}

TEST(Yaml, RefusesCyclesAndUnknownAliases) {
  EXPECT_THROW(asJson("a: &a [*a]"), Error);
  EXPECT_THROW(asJson("a: *b"), Error);
}

TEST(Yaml, AnyTextGivesJsonOrAnError) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> pieces{"a", ": ",  "\n", "  ", "- ", "[",  "]",   "{", "}",
                                          ",", "&x ", "*x", "<<", "\"", "1e", "---", "? "};
    std::string text;
    for (const auto& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))) text += piece;
    try {
      asJson(text);
    } catch (const Error& error) {
      RC_ASSERT(error.cause().reason != json::kBrokenJson);
    }
  }));
}

TEST(Writer, AnyBytesBecomeValidJson) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    Parser parser;
    const std::string read = parser.parse(toText(bytes)).string();
    if (std::ranges::all_of(bytes, [](char c) { return static_cast<unsigned char>(c) < 128; }))
      RC_ASSERT(read == bytes);
  }));
}

TEST(Writer, RealsAreTheShortestTextOfTheirSixPlaces) {
  EXPECT_EQ(toText(std::vector{0.0, 1.0, 10.0, 0.25, 100.0000004, -1.5, 1.0 / 3, 1e300 * 1e300}),
            "[0,1,10,0.25,100,-1.5,0.333333,null]");
  EXPECT_TRUE(rc::check([](int64_t millionths, uint8_t shift) {
    const double number = static_cast<double>(millionths >> (14 + shift % 50)) / 1e6;
    RC_ASSERT(toText(number) == fmt::format("{}", number));
  }));
}

TEST(Outline, FindsItemsWhateverTheirStringsHold) {
  EXPECT_TRUE(rc::check([] {
    const auto tricky = rc::gen::container<std::string>(rc::gen::element('"', '\\', '{', ']', ' ', ',', 'a'));
    std::vector<std::string> items;
    for (const auto& text : *rc::gen::container<std::vector<std::string>>(tricky))
      items.push_back(toText(ByName<std::vector<std::string>>{{text, {text}}}));
    const std::string document = R"({"a":{"items":[1]},"items":[)" + join(items, ",\n        ") + "]} ";
    std::string_view rest = document;
    const Outline outline = takeDocument(rest);
    RC_ASSERT(std::vector<std::string>(outline.items.begin(), outline.items.end()) == items);
    RC_ASSERT(outline.envelope == R"({"a":{"items":[1]},"items":[]})");
  }));
}

}  // namespace allot::json
