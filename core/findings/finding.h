#pragma once

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "core/model/snapshot.h"

namespace allot {

enum class Severity { Info, Warning, Critical };
std::string_view nameOf(Severity severity);
/// Throws on an unknown name.
Severity parseSeverity(std::string_view name);

using EvidenceValue = std::variant<std::optional<Amount>, double, bool, std::string, std::vector<std::string>>;

/// What a finding is about.
struct Subject {
  std::string object;  ///< KIND/NAME or KIND/NAMESPACE/NAME
  std::string node, ns, container;
};
Subject subjectOf(const Pod& pod, std::string container = {});
Subject nodeSubject(const std::string& node);

struct Finding {
  std::string type;
  Severity severity = Severity::Info;
  Subject subject;
  std::string message, advice;
  ByName<EvidenceValue> evidence;
  /// For one that rests on measurements: when they were taken, and for how long they must agree before it opens.
  Time observed;
  Duration timeout{};
};

/// The same for as long as it is the same problem.
std::string keyOf(std::string_view type, const Subject& subject);

/// What the checks look at.
struct CheckInput {
  const Snapshot& snapshot;
  const std::vector<Kill>& recentKills;
  const std::set<std::string>& open;  ///< Their keys.

  /// A finding opens at `opens`, and stays until the figure is past `closes`.
  double threshold(std::string_view type, const Subject& subject, double opens, double closes) const {
    return open.contains(keyOf(type, subject)) ? closes : opens;
  }
};

/// Two reports in a row, at the usual interval.
constexpr Duration kTwoReports = 5s;
/// For a runtime that sizes itself from what it sees.
std::string sizingAdvice(std::string_view resource);

void checkNodes(const CheckInput& input, std::vector<Finding>& findings);
void checkSpecs(const CheckInput& input, std::vector<Finding>& findings);
void checkCrashLoops(const CheckInput& input, std::vector<Finding>& findings);
void checkUsage(const CheckInput& input, std::vector<Finding>& findings);
void checkDrift(const CheckInput& input, std::vector<Finding>& findings);
void checkPolicies(const CheckInput& input, std::vector<Finding>& findings);
void checkDomains(const CheckInput& input, std::vector<Finding>& findings);

/// Those of schedules, which take a day's forecast and so are worth keeping for a while.
std::vector<Finding> checkSchedules(const Snapshot& snapshot);

/// All others that hold at the snapshot's time.
std::vector<Finding> findAll(const CheckInput& input);

}  // namespace allot
