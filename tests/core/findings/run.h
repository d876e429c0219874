#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "core/findings/checks/list.h"
#include "tests/core/builders.h"

namespace allot::test::findings {

/// Runs every check. Each finding must be of a type that the list knows, and no two may have the same key.
inline CheckResults runAll(const Snapshot& snapshot, const std::set<std::string>& openKeys = {},
                           const std::vector<Kill>& kills = {}) {
  CheckResults results = runChecks({snapshot, kills, openKeys}, CheckCost::Low);
  results.add(runChecks({snapshot, kills, openKeys}, CheckCost::High));
  std::set<std::string> keys;
  for (const Finding& finding : results.findings) {
    EXPECT_EQ(std::ranges::count(findingTypes(), finding.type, &FindingType::name), 1) << finding.type;
    EXPECT_TRUE(keys.insert(keyOf(finding.type, finding.subject)).second) << finding.type;
  }
  return results;
}

/// The findings of one type.
inline std::vector<Finding> ofType(std::string_view type, CheckResults results) {
  std::erase_if(results.findings, [&](const Finding& finding) { return finding.type != type; });
  return results.findings;
}

/// The severity of each finding of one type, joined by commas. Empty where there is none.
inline std::string severitiesOf(std::string_view type, const CheckResults& results) {
  std::vector<std::string> names;
  for (const Finding& finding : ofType(type, results)) names.emplace_back(nameOf(finding.severity));
  return join(names, ",");
}

/// `subject`'s finding of this type, or nothing, as the keys of open findings.
inline std::set<std::string> openIf(bool open, std::string_view type, const Subject& subject) {
  if (!open) return {};
  return {keyOf(type, subject)};
}

template <class Change>
PodPtr edited(const PodPtr& original, Change change) {
  Pod copy = *original;
  change(copy);
  return std::make_shared<Pod>(std::move(copy));
}

}  // namespace allot::test::findings
