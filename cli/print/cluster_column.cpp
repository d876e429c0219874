#include "cli/print/cluster_column.h"

#include <fmt/core.h>

#include <algorithm>

#include "shared/base/text.h"

namespace allot::cli {

ClusterColumn::ClusterColumn(const std::vector<std::string>& clusters, const Terminal& terminal) : terminal_(terminal) {
  for (const std::string& name : clusters) nameWidth_ = std::max(nameWidth_, printable(name).size());
}

void ClusterColumn::add(const std::string& cluster, const std::function<std::string(const Terminal&)>& printer) {
  std::vector<Table> tables;
  Terminal collecting = terminal_;
  collecting.collectedTables = &tables;
  addText(cluster, printer(collecting));
  for (Table& table : tables) addTable(cluster, std::move(table));
}

void ClusterColumn::addTable(const std::string& cluster, Table table) {
  table.columns.insert(table.columns.begin(), {"CLUSTER", Column::Kind::Name});
  auto joined = std::ranges::find_if(tables_, [&](const JoinedTable& it) {
    return std::ranges::equal(it.table.columns, table.columns, {}, &Column::title, &Column::title);
  });
  if (joined == tables_.end()) joined = tables_.insert(joined, {.table = {table.columns}});
  for (std::vector<Cell>& row : table.rows) {
    row.insert(row.begin(), cluster);
    joined->table.rows.push_back(std::move(row));
  }
  for (const std::string& note : table.notes) {
    auto known = std::ranges::find_if(joined->notes, [&](const auto& it) { return it.first == note; });
    if (known == joined->notes.end()) known = joined->notes.insert(known, {note, {}});
    if (std::ranges::count(known->second, cluster) == 0) known->second.push_back(cluster);
  }
}

void ClusterColumn::addText(const std::string& cluster, std::string_view text) {
  text = trim(text);
  if (text.empty()) return;
  if (contains(text_, "\n ")) text_ += "\n";  // Entries of several lines stand apart.
  const std::string name = fmt::format("{:{}}  ", printable(cluster), nameWidth_);
  bool startsLine = true;
  for (const char character : text) {
    if (startsLine && character != ' ' && character != '\n') text_ += name;
    text_ += character;
    startsLine = character == '\n';
  }
  text_ += "\n";
}

std::string ClusterColumn::text() const {
  std::vector<std::string> blocks;
  for (const JoinedTable& joined : tables_) {
    Table table = joined.table;
    for (const auto& [note, clusters] : joined.notes) table.notes.push_back(join(clusters, ", ") + ": " + note);
    blocks.push_back(render(table, terminal_));
  }
  if (!text_.empty()) blocks.push_back(text_);
  return join(blocks, "\n");
}

}  // namespace allot::cli
