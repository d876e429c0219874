#include "cli/print/placement_comment.h"

#include <algorithm>
#include <set>

#include "cli/print/markdown.h"
#include "cli/print/placement.h"
#include "shared/base/error.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

// A comment has at most five lists and one table.
constexpr size_t kMaxListBytes = 6'000;
constexpr size_t kMaxTableBytes = 24'000;
constexpr size_t kMaxOtherResources = 4;

/// What one workload, or all of them, changes.
struct RequestChange {
  struct Amounts {
    Amount before;
    Amount after;
  };
  ByName<Amounts> requests;
  int64_t added = 0;
  int64_t removed = 0;
  int64_t notRunning = 0;

  void add(const json::Value& workload) {
    for (const auto& [resource, amount] : workload["requests"]["before"].members())
      requests[std::string(resource)].before += Amount(amount.integer().value_or(0));
    for (const auto& [resource, amount] : workload["requests"]["after"].members())
      requests[std::string(resource)].after += Amount(amount.integer().value_or(0));
    added += std::ssize(workload["add"].items());
    removed += std::ssize(workload["remove"].items());
    notRunning += std::ssize(workload["pending"].items());
  }

  bool changesNothing() const {
    const auto isSame = [](const auto& entry) { return entry.second.before == entry.second.after; };
    return added + removed + notRunning == 0 && std::ranges::all_of(requests, isSame);
  }
};

/// Such as "1 → 3 (+2)".
std::string amountsText(std::string_view resource, const RequestChange::Amounts& amounts) {
  const auto [before, after] = amounts;
  if (before == after) return display(resource, after);
  return fmt::format("{} → {} ({}{})", display(resource, before), display(resource, after), after > before ? "+" : "-",
                     display(resource, std::max(before, after) - std::min(before, after)));
}

std::string podsText(const RequestChange& change) {
  std::vector<std::string> parts;
  if (change.added > 0) parts.push_back(fmt::format("{} added", change.added));
  if (change.removed > 0) parts.push_back(fmt::format("{} removed", change.removed));
  if (change.notRunning > 0) parts.push_back(fmt::format("**{} not running**", change.notRunning));
  return parts.empty() ? "no change" : join(parts, ", ");
}

std::string otherResourcesText(const RequestChange& change) {
  std::vector<std::string> parts;
  for (const auto& [resource, amounts] : change.requests) {
    if (resource == kCpu || resource == kMemory || resource == kPods || amounts.before == amounts.after) continue;
    if (parts.size() == kMaxOtherResources) return join(parts, ", ") + ", and more";
    parts.push_back(codeSpan(resource) + " " + amountsText(resource, amounts));
  }
  return join(parts, ", ");
}

std::string changeRow(const std::string& title, const RequestChange& change, bool withOthers) {
  std::string row = fmt::format("| {} | {} |", title, podsText(change));
  for (const std::string_view resource : {kCpu, kMemory}) {
    const RequestChange::Amounts* amounts = lookup(change.requests, resource);
    row += fmt::format(" {} |", amounts == nullptr ? "-" : amountsText(resource, *amounts));
  }
  return withOthers ? fmt::format("{} {} |", row, otherResourcesText(change)) : row;
}

std::string requestsTable(const std::vector<json::Value>& workloads) {
  if (workloads.empty()) return "";
  RequestChange total;
  std::vector<std::pair<std::string, RequestChange>> changes;
  for (const json::Value& workload : workloads) {
    total.add(workload);
    changes.emplace_back(codeSpan(workloadName(workload)), RequestChange()).second.add(workload);
  }
  // If rows must be left out, they should be those that say the least.
  std::ranges::stable_sort(
      changes, {}, [](const auto& it) { return std::pair(it.second.notRunning == 0, it.second.changesNothing()); });
  const bool withOthers =
      std::ranges::any_of(changes, [](const auto& it) { return !otherResourcesText(it.second).empty(); });
  std::vector<std::string> rows;
  rows.reserve(changes.size());
  for (const auto& [name, change] : changes) rows.push_back(changeRow(name, change, withOthers));
  return fmt::format("\n### Requests\n\n| Workload | Pods | CPU | Memory |{}\n|---|---|---|---|{}\n{}{}\n",
                     withOthers ? " Other |" : "", withOthers ? "---|" : "",
                     firstLines(rows, kMaxTableBytes, "| and ", withOthers ? " more | | | | |" : " more | | | |"),
                     changeRow("**In all**", total, withOthers));
}

std::string listSection(std::string_view title, const std::vector<std::string>& sentences) {
  if (sentences.empty()) return "";
  std::vector<std::string> lines;
  lines.reserve(sentences.size());
  for (const std::string& sentence : sentences) lines.push_back("- " + codeSpan(sentence));
  return fmt::format("\n### {}\n\n{}", title, firstLines(lines, kMaxListBytes, "- and ", " more"));
}

std::string commentHeading(std::string_view verdict) {
  if (verdict == "yes") return "## Allot's verdict: yes\n\nThe change fits the cluster.\n";
  if (verdict == "no") return "## Allot's verdict: no\n\nThe change does not fit the cluster.\n";
  return "## Allot's verdict: unknown\n\nAllot can't tell whether the change fits the cluster.\n";
}

}  // namespace

std::string placementComment(const json::Value& answer) {
  const std::vector<json::Value> workloads = answer["items"].items();
  std::vector<std::string> reasons = blockersIn(answer);
  std::vector<std::string> remarks = remarksOnNodes(answer);
  std::vector<std::string> preempted;
  for (const json::Value& workload : workloads) {
    std::ranges::move(problemsOf(workload), std::back_inserter(reasons));
    std::ranges::move(remarksOnWorkload(workload), std::back_inserter(remarks));
    for (const json::Value& victim : workload["preempt"].items()) {
      preempted.push_back(fmt::format("{}/{} on {}, for {}", victim["namespace"].text(), victim["pod"].text(),
                                      victim["node"].text(), workloadName(workload)));
    }
  }
  std::vector<std::string> unknown;
  for (const json::Value& gap : answer["unknown"].items()) unknown.push_back(gap["text"].string());
  std::vector<std::string> warnings = answer["warnings"].strings();
  const std::set<std::string> saidAlready(unknown.begin(), unknown.end());
  std::erase_if(warnings, [&](const std::string& warning) { return saidAlready.contains(warning); });

  return commentHeading(verdictIn(answer)) + listSection("Reasons", reasons) + listSection("What is unknown", unknown) +
         requestsTable(workloads) + listSection("Preempted pods", preempted) + listSection("Details", remarks) +
         listSection("Warnings", warnings);
}

}  // namespace allot::cli
