#include "cli/plans/script.h"

#include <fmt/core.h>

#include "cli/plans/steps.h"
#include "cli/session/shell.h"

namespace allot {
/// The text of cli/plans/functions.sh.
std::string_view planFunctions();
}  // namespace allot

namespace allot::cli {
namespace {

std::string commandOf(const json::Value& step, bool isInWaves) {
  const std::string_view action = step["action"].text();
  const std::string node = shellWord(step["node"].text());
  if (action == "cordon") return "kubectl cordon -- " + node;
  if (action == "add")
    return fmt::format("add_node {} {} {}", node, shellWord(step["like"].text()), shellWord(step["zone"].text()));
  if (action == "remove")
    return fmt::format("{}remove_node {}", isInWaves ? "evict_the_rest " + node + "\n" : "", node);
  return fmt::format("evict {} {}  # likely to {}", shellWord(step["pod"].text()), node, printable(step["to"].text()));
}

std::string stepsOf(const json::Value& answer) {
  const std::string_view kind = answer["kind"].text();
  std::string text;
  std::string uncordon;
  for (const std::string& node : answer["uncordon"].strings()) uncordon += " " + shellWord(node);
  if (!uncordon.empty()) text += fmt::format("uncordon() {{ kubectl uncordon --{}; }}\ntrap uncordon EXIT\n", uncordon);
  std::string wave;
  for (const json::Value& step : answer["items"].items()) {
    if (std::exchange(wave, step["wave"].scalar()) != step["wave"].scalar()) text += fmt::format("\n# Wave {}\n", wave);
    text += commandOf(step, kind == "replace") + "\n";
    if (step["action"].text() == "add" && !answer["starts"].items().empty()) text += "let_pending_pods_land\n";
  }
  if (!uncordon.empty()) text += "trap - EXIT\nuncordon\n";
  for (const std::string& pod : answer["starts"].strings()) text += fmt::format("await_node_for {}\n", shellWord(pod));
  return text;
}

/// Before it changes anything, it checks what it will need.
std::string checksOf(const json::Value& answer) {
  const std::vector<json::Value> steps = answer["items"].items();
  const auto has = [&](std::string_view action) {
    return std::ranges::any_of(steps, [&](const json::Value& step) { return step["action"].text() == action; });
  };
  std::string text;
  if (has("add"))
    text += ": \"${ADD_NODE:?set it to a command that takes NAME LIKE ZONE, and makes such a machine}\"\n";
  if (has("remove"))
    text += ": \"${REMOVE_NODE:?set it to a command that takes NAME, and switches that machine off}\"\n";
  std::string nodes;
  for (const json::Value& step : steps) {
    if (step["action"].text() == "cordon") nodes += " \\\n  " + shellWord(step["node"].text());
  }
  return nodes.empty() ? text : text + "kubectl get nodes --" + nodes + " >/dev/null\n";
}

}  // namespace

std::string planScript(const json::Value& answer, const kube::ConfigChoice& kube) {
  std::string text = fmt::format("#!/usr/bin/env bash\n# allot plan {}\n", printable(answer["kind"].text()));
  for (const std::string& sentence : remarksOnPlan(answer)) text += "# " + printable(sentence) + "\n";
  if (const std::string_view verdict = answer["verdict"].text(); verdict != "yes") {
    return text +
           fmt::format("echo {} >&2\nexit 1\n",
                       shellWord(fmt::format("The verdict on this plan is {}, so it is not carried out.", verdict)));
  }
  const std::string_view functions = planFunctions();
  text += fmt::format("set -euo pipefail\ncluster=({})\n{}\n", flagsOfKubectl(kube),
                      functions.substr(functions.find("\n\n") + 1));
  return text + checksOf(answer) + stepsOf(answer) + "echo 'The plan is carried out.'\n";
}

}  // namespace allot::cli
