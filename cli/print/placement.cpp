#include "cli/print/placement.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cli/print/cells.h"
#include "cli/print/csv.h"
#include "cli/print/money.h"
#include "shared/base/error.h"

namespace allot::cli {
namespace {

/// Adds a row for each action, subset and node in the workload's list `list`, with the number of its pods there.
void addCountedRows(Table& table, const json::Value& workload, std::string_view list, Tone tone) {
  using ActionSubsetAndNode = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::vector<ActionSubsetAndNode> inOrder;
  std::map<ActionSubsetAndNode, int64_t> counts;
  for (const auto& pod : workload[list].items()) {
    const ActionSubsetAndNode key(isCreated(pod) ? list : "not created", pod["subset"].text(), pod["node"].text());
    if (!counts.contains(key)) inOrder.push_back(key);
    ++counts[key];
  }
  for (const ActionSubsetAndNode& key : inOrder) {
    const auto& [action, subset, node] = key;
    table.rows.push_back({workloadName(workload), {action, tone}, std::to_string(counts[key]), subset, node});
  }
}

std::string victimName(const json::Value& victim) {
  return fmt::format("{}/{}", victim["namespace"].text(), victim["pod"].text());
}

void addWorkloadRows(Table& table, const json::Value& workload) {
  const std::string name = workloadName(workload);
  const size_t before = table.rows.size();
  for (const auto& pod : workload["remove"].items()) {
    table.rows.push_back(
        {name, {"remove", Tone::Warning}, "1", pod["subset"].text(), pod["node"].text(), pod["pod"].text()});
  }
  for (const auto& victim : workload["preempt"].items()) {
    table.rows.push_back({name, {"preempt", Tone::Warning}, "1", "", victim["node"].text(), victimName(victim)});
  }
  addCountedRows(table, workload, "add", Tone::Good);
  addCountedRows(table, workload, "pending", Tone::Bad);
  if (table.rows.size() == before) table.rows.push_back({name, {"no change", Tone::Dim}, "0"});
  for (std::string& problem : problemsOf(workload)) table.notes.push_back(std::move(problem));
  for (std::string& remark : remarksOnWorkload(workload)) table.notes.push_back(std::move(remark));
}

std::string rolloutProgress(const json::Value& rollout) {
  return fmt::format("{} of {} updated ({})", rollout["updated"].scalar(),
                     counted(rollout["replicas"].integer().value_or(0), "pod"), rollout["strategy"].text());
}

std::string nodesNeededSentence(const json::Value& answer) {
  if (!answer["nodesNeeded"]) return "No number of such nodes would do.";
  const int64_t needed = *answer["nodesNeeded"].integer();
  std::vector<std::string> ofEach;
  for (const auto& [name, count] : answer["nodesNeededByTemplate"].members()) {
    ofEach.push_back(fmt::format("{} like {}", count.scalar(), name));
  }
  const std::string nodes =
      counted(needed, "new node") + (ofEach.size() > 1 ? " (" + join(ofEach, ", ") + ")" : " like that");
  const auto hasPending = [](const json::Value& workload) { return !workload["pending"].items().empty(); };
  const bool hasThoseNodes = std::ssize(answer["addedNodes"].items()) >= needed;
  if (!hasThoseNodes) return fmt::format("It takes {} for all pods that new nodes can help.", nodes);
  if (std::ranges::none_of(answer["items"].items(), hasPending))
    return fmt::format("It takes {} for nothing to stay Pending.", nodes);
  return fmt::format("It takes {} for the pods that new nodes can help. No number would do for the others.", nodes);
}

/// With --max there are new nodes but no such question, and the member is absent rather than null.
bool asksHowManyNodes(const json::Value& answer) {
  return std::ranges::any_of(answer.members(), [](const auto& member) { return member.first == "nodesNeeded"; });
}

}  // namespace

std::string_view verdictIn(const json::Value& answer) {
  if (answer["verdict"]) return answer["verdict"].text();
  return answer["fits"].boolean() ? "yes" : "no";
}

std::string workloadName(const json::Value& workload) {
  return fmt::format("{}/{}/{}", workload["namespace"].text(), lowercase(workload["kind"].text()),
                     workload["name"].text());
}

bool isCreated(const json::Value& pod) { return !pod["created"] || pod["created"].boolean(); }

std::vector<std::string> problemsOf(const json::Value& workload) {
  const std::string name = workloadName(workload);
  std::vector<std::string> problems;
  std::set<std::string> said;
  for (const auto& pod : workload["pending"].items()) {
    if (!pod["reasons"]) continue;
    const std::string where = pod["subset"] ? " in subset " + pod["subset"].string() : "";
    const std::string_view fate = isCreated(pod) ? "stays Pending" : "has pods that are never created";
    std::string problem = fmt::format("{} {}{}: {}.", name, fate, where, reasonsText(pod["reasons"]));
    if (said.insert(problem).second) problems.push_back(std::move(problem));
  }
  if (const json::Value rollout = workload["rollout"]; rollout && !rollout["complete"].boolean())
    problems.push_back(fmt::format("The rollout of {} stops with {}.", name, rolloutProgress(rollout)));
  return problems;
}

std::vector<std::string> remarksOnWorkload(const json::Value& workload) {
  const std::string name = workloadName(workload);
  std::vector<std::string> remarks;
  if (const json::Value rollout = workload["rollout"]; rollout && rollout["complete"].boolean())
    remarks.push_back(fmt::format("The rollout of {} ends with {}.", name, rolloutProgress(rollout)));
  if (workload["max"])
    remarks.push_back(
        fmt::format("{}: {} more fit. Then: {}.", name, workload["max"].scalar(), reasonsText(workload["limitedBy"])));
  return remarks;
}

std::vector<std::string> blockersIn(const json::Value& answer) {
  std::vector<std::string> sentences;
  const std::string_view blocked = answer["drained"] ? "drain" : "change";
  for (const auto& blocker : answer["blockers"].items()) {
    sentences.push_back(
        fmt::format("{} blocks the {}: {}.", blocker["object"].text(), blocked, blocker["reason"].text()));
  }
  return sentences;
}

std::vector<std::string> remarksOnNodes(const json::Value& answer) {
  std::vector<std::string> sentences;
  if (answer["drained"] && verdictIn(answer) == "yes")
    sentences.push_back(counted(std::ssize(answer["drained"].items()), "node") + " can be drained.");
  for (const auto& hold : answer["holds"].items()) {
    sentences.push_back(fmt::format("{} keeps an autoscaler from removing the node: {}.", hold["object"].text(),
                                    hold["reason"].text()));
  }
  if (asksHowManyNodes(answer)) sentences.push_back(nodesNeededSentence(answer));
  for (std::string& remark : remarksOnCost(answer["costChange"])) sentences.push_back(std::move(remark));
  return sentences;
}

std::string placementTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"WORKLOAD", Name}, {"ACTION"}, {"PODS", Number}, {"SUBSET", Name}, {"NODE", Name}, {"POD", Name}}};
  for (const auto& workload : items.items()) addWorkloadRows(table, workload);
  return render(table, terminal);
}

std::string placementFooter(const json::Value& answer, const Terminal& terminal) {
  std::string text;
  for (const std::string& sentence : blockersIn(answer)) text += wrap(sentence, "", terminal);
  for (const std::string& sentence : remarksOnNodes(answer)) text += wrap(sentence, "", terminal);
  for (const auto& gap : answer["unknown"].items()) text += wrap("Unknown: " + gap["text"].string(), "", terminal);
  return text.empty() || answer["items"].items().empty() ? text : "\n" + text;
}

std::string verdictLine(const json::Value& answer, const Terminal& terminal) {
  const std::string_view verdict = verdictIn(answer);
  Tone tone = Tone::Warning;
  if (verdict == "yes") tone = Tone::Good;
  if (verdict == "no") tone = Tone::Bad;
  return fmt::format("\nVerdict: {}\n", paint({verdict, tone}, terminal));
}

std::string placementCsv(const json::Value& items) {
  std::string text = "namespace,kind,name,action,pod,node,subset\n";
  for (const auto& workload : items.items()) {
    std::string head = csvRows({"namespace kind name"}, workload);
    head.pop_back();
    for (const std::string_view list : {"remove", "add", "pending"}) {
      for (const auto& pod : workload[list].items())
        text += fmt::format("{},{},{}", head, isCreated(pod) ? list : "not-created", csvRows({"pod node subset"}, pod));
    }
    for (const auto& victim : workload["preempt"].items())
      text += fmt::format("{},preempt,{},{},\n", head, csvField(victimName(victim)), csvField(victim["node"].text()));
  }
  return text;
}

}  // namespace allot::cli
