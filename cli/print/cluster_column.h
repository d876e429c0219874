#pragma once

#include <functional>

#include "cli/print/table.h"

namespace allot::cli {

/// Joins what a printer of one cluster's answer gives for several clusters. Tables with the same columns become one,
/// with a column CLUSTER. In other text, each line that is not indented gets the cluster's name in front.
class ClusterColumn {
 public:
  ClusterColumn(const std::vector<std::string>& clusters, const Terminal& terminal);

  void add(const std::string& cluster, const std::function<std::string(const Terminal&)>& printer);
  std::string text() const;

 private:
  struct JoinedTable {
    Table table;
    /// Each note, with the clusters that have it.
    std::vector<std::pair<std::string, std::vector<std::string>>> notes;
  };

  void addTable(const std::string& cluster, Table table);
  void addText(const std::string& cluster, std::string_view text);

  Terminal terminal_;
  size_t nameWidth_ = 0;
  std::vector<JoinedTable> tables_;
  std::string text_;
};

}  // namespace allot::cli
