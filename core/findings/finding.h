#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/model/snapshot.h"

namespace allot {

enum class Severity { Info, Warning, Critical };
std::string_view nameOf(Severity severity);
/// Throws on an unknown name.
Severity parseSeverity(std::string_view name);

using EvidenceValue = std::variant<std::optional<Amount>, double, bool, std::string, std::vector<std::string>>;

/// What a finding is about. The members other than `object` are empty where they don't apply.
struct Subject {
  std::string object;  ///< KIND/NAME or KIND/NAMESPACE/NAME
  std::string node;
  std::string ns;
  std::string container;
};
Subject subjectOf(const Meta& object);
Subject subjectOf(const Pod& pod, std::string container = {});
/// The workload that owns `pod`.
Subject workloadSubject(const Pod& pod, std::string container = {});
Subject nodeSubject(const std::string& node);
Subject cgroupSubject(const std::string& node, const CgroupReport& cgroup);

/// A problem, with the evidence for it and advice on what to do.
struct Finding {
  std::string type;
  Severity severity = Severity::Info;
  Subject subject;
  std::string message;
  std::string advice;
  ByName<EvidenceValue> evidence;
  /// When the evidence was taken. It matters only for a finding with a `timeout`.
  Time observed;
  /// How long the problem is given to pass by itself. The finding opens once it has been observed for so long.
  Duration timeout{};
};

/// This evidence names others on the node, whom a caller with limited rights must not learn of.
constexpr std::string_view kNeighboursEvidence = "neighbours";
/// Its message, followed by the neighbours in its evidence.
std::string messageWithNeighbours(const Finding& finding);

/// Identifies a problem: the key stays the same for as long as the problem lasts.
std::string keyOf(std::string_view type, const Subject& subject);

}  // namespace allot
