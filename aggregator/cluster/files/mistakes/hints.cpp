#include "aggregator/cluster/files/mistakes/hints.h"

#include <algorithm>

#include "shared/base/text.h"

namespace allot {
namespace {

/// Other programs' templates, such as an alert's, are common inside valid manifests. So braces alone don't tell.
bool holdsHelmAction(std::string_view text) {
  constexpr std::string_view kHelmWords[] = {".Values", ".Release", ".Chart", "include ", "toYaml "};
  while (const std::optional<std::string_view> action = between(text, "{{", "}}")) {
    if (std::ranges::any_of(kHelmWords, [&](std::string_view word) { return contains(*action, word); })) return true;
    text.remove_prefix(static_cast<size_t>(action->data() - text.data()) + action->size());
  }
  return false;
}

}  // namespace

std::string hintForUnreadable(std::string_view text) {
  if (contains(text, "==== START logs for container")) {
    return "this is `kubectl cluster-info dump` with logs between its objects: run it with --all-namespaces "
           "--output-directory=DIR, and give that folder";
  }
  if (holdsHelmAction(text)) return "this looks like a Helm template: render it first, with `helm template`";
  return "";
}

std::optional<size_t> lineOfSecondKind(std::string_view yaml) {
  bool hasKind = false;
  for (size_t line = 1; !yaml.empty(); ++line) {
    if (yaml.starts_with("---")) hasKind = false;
    if (yaml.starts_with("kind:")) {
      if (hasKind) return line;
      hasKind = true;
    }
    const size_t end = yaml.find('\n');
    yaml.remove_prefix(end == std::string_view::npos ? yaml.size() : end + 1);
  }
  return std::nullopt;
}

}  // namespace allot
