#pragma once

#include <set>
#include <vector>

#include "core/model/selector.h"

namespace allot {

/// Finds the selectors that may match some labels, without going through all of them. Each is filed under one label
/// that it requires.
class SelectorIndex {
 public:
  /// `id` is the caller's number for the selector.
  void add(const Selector& selector, size_t id) {
    const Requirement* rarest = nullptr;
    size_t fewest = 0;
    for (const Requirement& requirement : selector) {
      if (requirement.op != Requirement::Operator::In) continue;
      const size_t filed = filedUnder(requirement);
      if (rarest != nullptr && filed >= fewest) continue;
      rarest = &requirement;
      fewest = filed;
    }
    if (rarest == nullptr) {
      others_.push_back(id);
      return;
    }
    const std::set<std::string> distinct(rarest->values.begin(), rarest->values.end());
    for (const std::string& value : distinct) byLabel_[rarest->key][value].push_back(id);
  }

  /// Calls `visit(id)` once for each selector that matches `labels`, and for some that don't.
  template <class Visit>
  void forEachCandidate(const Labels& labels, Visit visit) const {
    for (const size_t id : others_) visit(id);
    if (byLabel_.empty()) return;
    for (const auto& [key, value] : labels) {
      const std::vector<size_t>* ids = find(key, value);
      if (ids == nullptr) continue;
      for (const size_t id : *ids) visit(id);
    }
  }

 private:
  const std::vector<size_t>* find(std::string_view key, std::string_view value) const {
    const auto* byValue = lookup(byLabel_, key);
    return byValue == nullptr ? nullptr : lookup(*byValue, value);
  }

  size_t filedUnder(const Requirement& requirement) const {
    size_t count = 0;
    for (const std::string& value : requirement.values) {
      if (const std::vector<size_t>* ids = find(requirement.key, value)) count += ids->size();
    }
    return count;
  }

  ByName<ByName<std::vector<size_t>>> byLabel_;
  std::vector<size_t> others_;  ///< Those that require no label to have a certain value.
};

}  // namespace allot
