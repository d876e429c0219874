#include "aggregator/store/maintenance/stored_values.h"

#include "aggregator/store/maintenance/migrations.h"
#include "aggregator/store/records/specs.h"
#include "aggregator/store/series/checksum.h"
#include "aggregator/store/series/chunk.h"
#include "aggregator/store/series/frame.h"
#include "aggregator/store/series/pack.h"

namespace allot::history {
namespace {

void checkFrame(std::string_view bytes) {
  for (FrameReader frame(Time(), withoutChecksum(bytes)); frame.next();) {
  }
}

std::function<void(const Rows&)> checkOfTable(std::string_view table) {
  if (table == "chunks") return [](const Rows& row) { decodeChunk(withoutChecksum(row.text(1)), Depth::Histograms); };
  if (table == "journal") return [](const Rows& row) { checkFrame(row.text(1)); };
  if (table == "outbox") return [](const Rows& row) { checkFrame(row.text(3)); };
  if (table == "packs") return [](const Rows& row) { checkPack(row.text(4), row.text(5)); };
  if (table == "specs") return [](const Rows& row) { decompressSpec(row.text(7)); };
  return [](const Rows& /*row*/) {};
}

}  // namespace

std::vector<StoredTable> tablesOf(Database& db) {
  const bool knowsEncodings = db.format() >= 3 && db.format() <= kFormat;
  std::vector<StoredTable> tables;
  for (Rows rows = db.query("SELECT format('\"%w\"', name), name, wr FROM pragma_table_list"
                            " WHERE schema = 'main' AND type = 'table' AND name != 'sqlite_schema' ORDER BY name");
       rows.next();) {
    tables.push_back(
        {rows.string(0), rows.string(1), !rows.boolean(2), checkOfTable(knowsEncodings ? rows.text(1) : "")});
  }
  return tables;
}

}  // namespace allot::history
