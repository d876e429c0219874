#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/model/selector.h"

namespace allot::history {

/// Amounts times hours: of CPU in millicores, and of the rest in their own units.
struct Consumption {
  int64_t pods = 0;
  Duration placed{};    ///< How long its pods had a node, added up.
  Duration measured{};  ///< How long their use was measured.
  ByName<double> requested, used;
};

struct UsageQuestion {
  Time from, until;
  std::string ns, node;
  Selector selector;
  enum class By { Namespace, Workload, Node, Label } by = By::Namespace;
  std::string label;
};

/// By the group's name; none for pods without the label. A pod counts with the labels that it had last.
std::map<std::optional<std::string>, Consumption> readUsage(Database& db, const UsageQuestion& question);

}  // namespace allot::history
