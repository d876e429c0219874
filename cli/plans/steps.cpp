#include "cli/plans/steps.h"

#include "cli/print/cells.h"
#include "cli/print/money.h"

namespace allot::cli {
namespace {

Tone toneOfAction(std::string_view action) {
  if (action == "add") return Tone::Good;
  return action == "remove" ? Tone::Warning : Tone::Plain;
}

std::string stepTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"WAVE", Number}, {"ACTION"}, {"NODE", Name}, {"ZONE", Name}, {"POD", Name}, {"LIKELY TO", Name}}};
  for (const json::Value& step : items.items()) {
    const std::string_view action = step["action"].text();
    table.rows.push_back({step["wave"].scalar(),
                          {action, toneOfAction(action)},
                          step["node"].text(),
                          step["zone"].text(),
                          step["pod"].text(),
                          step["to"].text()});
  }
  return render(table, terminal);
}

std::string keptTable(const json::Value& kept, const Terminal& terminal) {
  Table table{{{"STAYS", Column::Kind::Name}, {"BECAUSE"}}};
  for (const json::Value& node : kept.items()) {
    const std::vector<json::Value> holds = node["holds"].items();
    if (holds.empty() || holds.front()["code"].text() == "not-selected") continue;
    const json::Value first = holds.front();
    const bool isOfNode = first["object"].text() == "Node/" + node["node"].string();
    std::string why = (isOfNode ? "" : first["object"].string() + ": ") + first["reason"].string();
    if (holds.size() > 1) why += fmt::format(" (and {} more)", holds.size() - 1);
    table.rows.push_back({node["node"].text(), why});
  }
  return render(table, terminal);
}

int64_t countSteps(const json::Value& answer, std::string_view action) {
  return std::ranges::count_if(answer["items"].items(),
                               [&](const json::Value& step) { return step["action"].text() == action; });
}

std::string boundSentence(std::string_view start, const json::Value& bound) {
  const std::string price =
      bound["perHour"] ? fmt::format(", or for less than {} an hour", moneyText(bound["perHour"])) : "";
  return fmt::format("{} fewer than {}{}.", start, counted(bound["nodes"].integer().value_or(0), "node"), price);
}

std::vector<std::string> summaryOfPlan(const json::Value& answer) {
  const std::string_view kind = answer["kind"].text();
  const json::Value bound = answer["lowerBound"];
  const std::string evictions = counted(countSteps(answer, "evict"), "eviction");
  const int64_t removed = countSteps(answer, "remove");
  const int64_t started = std::ssize(answer["starts"].items());
  if (kind == "consolidate") {
    const int64_t all = removed + std::ssize(answer["kept"].items());
    return {removed == 0 ? "No node can go."
                         : fmt::format("{} of {} can go, with {}.", removed, counted(all, "node"), evictions),
            boundSentence("No plan can do with", bound)};
  }
  if (answer["items"].items().empty()) {
    if (!answer["blockers"].items().empty()) return {};
    return {started == 0 ? "No pod waits for a node." : "There is room already, so it takes no step."};
  }
  if (kind == "replace") {
    return {fmt::format("It replaces {} in {}, with a surge of {} and {}. No plan can do with a surge below {}.",
                        counted(removed, "node"),
                        counted(answer["items"].items().back()["wave"].integer().value_or(0), "wave"),
                        answer["surge"].scalar(), evictions, bound["surge"].scalar())};
  }
  if (kind == "room") {
    std::vector<std::string> sentences{fmt::format("It takes {} for {} to run. No plan can do with fewer than {}.",
                                                   evictions, counted(started, "pod"), bound["evictions"].scalar())};
    if (const std::vector<std::string> nodes = answer["uncordon"].strings(); !nodes.empty())
      sentences.push_back(fmt::format("Uncordon {} after the last step.", join(nodes, ", ")));
    return sentences;
  }
  ByName<int64_t> byType;
  for (const json::Value& step : answer["items"].items()) {
    if (step["like"]) ++byType[step["like"].string()];
  }
  std::vector<std::string> ofEach;
  for (const auto& [like, count] : byType) ofEach.push_back(fmt::format("{} like {}", count, like));
  const std::string instead = removed > 0 ? fmt::format(", in place of {}", counted(removed, "node")) : "";
  const std::string mix = ofEach.empty() ? "" : " (" + join(ofEach, ", ") + ")";
  return {fmt::format("It takes {}{}{}.", counted(countSteps(answer, "add"), "new node"), mix, instead),
          boundSentence("No mix can do with", bound)};
}

std::string planFooter(const json::Value& answer, const Terminal& terminal) {
  std::string text = answer["items"].items().empty() ? "" : "\n";
  if (const std::string kept = keptTable(answer["kept"], terminal); !kept.empty()) text += kept + "\n";
  for (const std::string& sentence : remarksOnPlan(answer)) text += wrap(sentence, "", terminal);
  return text;
}

}  // namespace

std::vector<std::string> remarksOnPlan(const json::Value& answer) {
  constexpr size_t kMaxBlockersShown = 20;
  std::vector<std::string> sentences = summaryOfPlan(answer);
  for (std::string& remark : remarksOnCost(answer["costChange"])) sentences.push_back(std::move(remark));
  const std::vector<json::Value> blockers = answer["blockers"].items();
  for (size_t i = 0; i < std::min(blockers.size(), kMaxBlockersShown); ++i)
    sentences.push_back(
        fmt::format("{} blocks the plan: {}.", blockers[i]["object"].text(), blockers[i]["reason"].text()));
  if (blockers.size() > kMaxBlockersShown)
    sentences.push_back(fmt::format("-o json lists {} more.", blockers.size() - kMaxBlockersShown));
  for (const json::Value& gap : answer["unknown"].items()) sentences.push_back("Unknown: " + gap["text"].string());
  return sentences;
}

View stepView() { return {.text = stepTable, .csv = {"action node pod to like zone wave"}, .footer = planFooter}; }

}  // namespace allot::cli
