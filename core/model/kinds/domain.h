#pragma once

#include "core/model/object.h"
#include "core/model/selector.h"

namespace allot {

/// A SchedulerDomain: the nodes on which the pods of some scheduler names may run.
struct Domain : Object {
  static constexpr std::string_view kKind = "SchedulerDomain";

  std::vector<std::string> schedulerNames;
  /// A node belongs to the domain if it has any one of these labels. With none, every node belongs.
  std::vector<std::pair<std::string, std::string>> labels;
  bool exclusive = false;
  bool enforce = false;
  bool volcano = false;                       ///< A Volcano scheduler serves it.
  std::vector<std::string> ignoredSelectors;  ///< Entries of --node-selector that Volcano ignores.

  bool contains(const Labels& node) const;
  bool serves(std::string_view schedulerName) const;
};

}  // namespace allot
