#include "aggregator/cluster/decode/volcano.h"

#include <algorithm>

namespace allot {
namespace {

constexpr std::string_view kSchedulerImages[] = {"vc-scheduler", "volcano-scheduler"};
constexpr std::string_view kControllerImages[] = {"vc-controller-manager", "vc-controllers", "volcano-controller"};

/// NAME of REGISTRY:PORT/FOLDER/NAME:TAG@DIGEST.
std::string_view imageName(std::string_view reference) {
  reference = reference.substr(0, reference.find('@'));
  reference = reference.substr(reference.rfind('/') + 1);
  return reference.substr(0, reference.find(':'));
}

/// The entries of a flag that may be repeated or hold a list, and be written as --flag=a,b or as --flag a,b.
std::vector<std::string> valuesOfFlag(const std::vector<std::string_view>& words, std::string_view flag) {
  std::vector<std::string> values;
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    if (words[i].substr(0, equals) != flag) continue;
    const std::string_view nextWord = i + 1 < words.size() ? words[i + 1] : "";
    const std::string_view list = equals == std::string_view::npos ? nextWord : words[i].substr(equals + 1);
    for (const std::string_view entry : split(list, ',')) values.emplace_back(entry);
  }
  return values;
}

}  // namespace

std::optional<VolcanoFlags> readVolcanoFlags(const json::Value& container) {
  const std::string_view image = imageName(container["image"].text());
  VolcanoFlags flags{.isScheduler = std::ranges::count(kSchedulerImages, image) > 0};
  if (!flags.isScheduler && std::ranges::count(kControllerImages, image) == 0) return std::nullopt;

  // The whole command line may be one argument of a shell.
  const std::string line = join(container["command"].strings(), " ") + " " + join(container["args"].strings(), " ");
  const std::vector<std::string_view> words = split(line, ' ');
  flags.schedulerNames = valuesOfFlag(words, "--scheduler-name");
  flags.nodeSelector = valuesOfFlag(words, "--node-selector");
  if (flags.schedulerNames.empty()) flags.schedulerNames.emplace_back("volcano");
  return flags;
}

}  // namespace allot
