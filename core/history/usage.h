#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/history/series_reader.h"

namespace allot::history {

/// Amounts times hours: of CPU in millicores, and of the rest in their own units.
struct Consumption {
  int64_t pods = 0;
  Duration placed{};    ///< How long its pods had a node, added up.
  Duration measured{};  ///< How long their use was measured.
  ByName<double> requested, used;
};

struct UsageQuestion {
  enum class By { Namespace, Workload, Node, Label };

  Time from, until;
  std::string ns, node;
  Selector selector;
  By by = By::Namespace;
  std::string label;  ///< The key for `By::Label`.
};

/// By the name of the group. The group of pods without the label has no name. A pod counts with the labels that it had
/// last.
std::map<std::optional<std::string>, Consumption> readUsage(const SeriesReader& reader, const UsageQuestion& question);

}  // namespace allot::history
