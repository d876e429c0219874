#include "aggregator/store/series/pack.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "aggregator/store/series/checksum.h"
#include "aggregator/store/sqlite/database.h"

namespace allot::history {
namespace {

const Time kOrigin = *parseTime("2026-03-01T12:00:00Z");

std::vector<PackedRow> rowsOfPack(std::string_view pack) {
  std::vector<PackedRow> rows;
  for (PackReader reader(pack, kOrigin); reader.next();) rows.push_back(reader.row());
  return rows;
}

std::string withBitFlipped(std::string bytes, size_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
  return bytes;
}

TEST(Pack, GivesBackAnyRows) {
  // Few pieces, so that templates and words come again.
  const auto piece = rc::gen::element<std::string>("0", "7", "a", "-", "_", " ", "\"", "/", "\xff", std::string(1, 0));
  EXPECT_TRUE(rc::check([&] {
    std::vector<PackedRow> rows(*rc::gen::inRange(0, 30));
    for (PackedRow& row : rows) {
      row.since = kOrigin + Duration(*rc::gen::arbitrary<int32_t>());
      row.until = row.since + Duration(*rc::gen::arbitrary<int32_t>());
      row.texts.resize(2);
      for (std::string& text : row.texts) {
        for (int i = *rc::gen::inRange(0, 8); i > 0; --i) text += *piece;
      }
      row.texts.push_back(*rc::gen::arbitrary<std::string>());
      row.bytes = *rc::gen::arbitrary<std::string>();
    }
    RC_ASSERT(rowsOfPack(encodePack(rows, kOrigin)) == rows);
  }));
}

TEST(Pack, NoFlippedBitChangesARowUnnoticed) {
  const std::vector<PackedRow> rows{{kOrigin, kOrigin + 1min, {R"({"name":"task-1"})"}, "bytes"},
                                    {kOrigin + 1s, kOrigin + 2min, {R"({"name":"task-2"})"}, ""}};
  const std::string pack = encodePack(rows, kOrigin);
  size_t noticed = 0;
  for (size_t bit = 0; bit < 8 * pack.size(); ++bit) {
    try {
      EXPECT_EQ(rowsOfPack(withBitFlipped(pack, bit)), rows) << bit;
    } catch (const Damaged&) {
      ++noticed;
    }
  }
  EXPECT_GT(noticed, 7 * pack.size());
}

TEST(Pack, TheFilterHasEachOfItsNamesAndFewOthers) {
  std::vector<std::string> names;
  names.reserve(1000);
  for (int i = 0; i < 1000; ++i) names.push_back(fmt::format("task-{}", i));
  const std::string filter = encodeNameFilter(names);
  EXPECT_TRUE(mayHaveNames(filter, names));
  int mistaken = 0;
  for (int i = 1000; i < 2000; ++i)
    mistaken += mayHaveNames(filter, std::vector<std::string>{"", "task-1", fmt::format("task-{}", i)}) ? 1 : 0;
  EXPECT_LT(mistaken, 30);
}

TEST(Checksum, NoticesEachFlippedBit) {
  const std::string stored = withChecksum("123456789");
  EXPECT_EQ(stored, "123456789\x26\x39\xF4\xCB");
  EXPECT_EQ(withoutChecksum(stored), "123456789");
  for (size_t bit = 0; bit < 8 * stored.size(); ++bit)
    EXPECT_THROW(withoutChecksum(withBitFlipped(stored, bit)), Damaged);
}

}  // namespace
}  // namespace allot::history
