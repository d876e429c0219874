#include "cli/commands/cgroup_names.h"

#include <algorithm>

#include "shared/base/error.h"

namespace allot::cli {
namespace {

/// As Docker and crictl show an ID.
constexpr size_t kShortIdLength = 12;

/// Cuts each long run of hexadecimal digits, which is a container's or a sandbox's ID.
std::string withShortIds(std::string_view name) {
  constexpr size_t kShortestId = 32;
  std::string shortened;
  while (!name.empty()) {
    const size_t digits = std::min(name.find_first_not_of("0123456789abcdef"), name.size());
    const size_t length = std::max<size_t>(digits, 1);
    shortened += name.substr(0, digits >= kShortestId ? kShortIdLength : length);
    name.remove_prefix(length);
  }
  return shortened;
}

std::string podNameOf(const json::Value& cgroup) {
  if (!cgroup["pod"]) return fmt::format("pod {}", cgroup["podUid"].text().substr(0, 8));
  return fmt::format("{}/{}", cgroup["namespace"].text(), cgroup["pod"].text());
}

std::string nameInPod(const json::Value& cgroup) {
  const std::string_view path = cgroup["path"].text();
  if (cgroup["container"]) return cgroup["container"].string();
  if (!cgroup["containerId"]) return withShortIds(path.substr(path.rfind('/') + 1));
  if (cgroup["kind"].text() == "sandbox") return "(sandbox)";
  return std::string(cgroup["containerId"].text().substr(0, kShortIdLength));
}

/// The systemd driver writes each '-' of a UID as '_'.
bool isPathOfPod(std::string_view path, std::string_view uid) {
  std::string unescaped(path);
  std::ranges::replace(unescaped, '_', '-');
  return contains(unescaped, uid);
}

}  // namespace

std::string cgroupName(const json::Value& cgroup, std::string_view parentPath) {
  const std::string_view path = cgroup["path"].text();
  if (!cgroup["podUid"]) return withShortIds(parentPath.empty() ? path : path.substr(parentPath.size() + 1));
  if (cgroup["kind"].text() == "pod") return podNameOf(cgroup);
  if (isPathOfPod(parentPath, cgroup["podUid"].text())) return nameInPod(cgroup);
  return podNameOf(cgroup) + "/" + nameInPod(cgroup);
}

}  // namespace allot::cli
