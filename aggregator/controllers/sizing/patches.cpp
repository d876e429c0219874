#include "aggregator/controllers/sizing/patches.h"

#include <span>

#include "aggregator/cluster/decode/api_resource.h"
#include "aggregator/cluster/decode/sizing.h"

namespace allot::sizing {
namespace {

void writeNested(json::Writer& out, std::span<const std::string_view> path, const std::function<void()>& members) {
  out.object([&] { path.empty() ? members() : writeNested(out.key(path.front()), path.subspan(1), members); });
}

runtime::Precondition unchanged(const Pod& pod) { return {pod.uid, pod.scheduling.resourceVersion}; }

}  // namespace

std::string patchOf(const std::vector<std::string_view>& path, const PodSize& size,
                    const std::function<bool(const std::string&)>& isSidecar) {
  ByName<std::vector<std::string>> lists;
  for (const auto& entry : size) lists[isSidecar(entry.first) ? "initContainers" : "containers"].push_back(entry.first);
  json::Writer out;
  writeNested(out, path, [&] {
    for (const auto& list : lists) {
      out.key(list.first).array([&] {
        for (const std::string& name : list.second) {
          out.object([&] {
            out.field("name", name);
            out.field("resources", size.at(name));
          });
        }
      });
    }
  });
  return out.take();
}

runtime::Action resizePod(const Pod& pod, const PodSize& size) {
  const PodSize current = sizeOf(*pod.effective);
  PodSize change = combined(current, size, [](Amount /*own*/, Amount wanted) { return wanted; });
  std::erase_if(change, [&](const auto& entry) { return entry.second == current.at(entry.first); });
  const auto isSidecar = [&](const std::string& name) {
    return std::ranges::find(pod.effective->containers, name, &Container::name)->role == Role::Sidecar;
  };
  return {.key = pod.uid,
          .verb = runtime::Verb::StrategicMergePatch,
          .path = kPodResource.path(pod.ns, pod.name) + "/resize",
          .when = unchanged(pod),
          .body = patchOf({"spec"}, change, isSidecar)};
}

runtime::Action recordOnPod(const Pod& pod, const std::optional<ResizeRecord>& record) {
  constexpr std::array<std::string_view, 2> kPath{"metadata", "annotations"};
  json::Writer out;
  writeNested(out, kPath, [&] { out.fieldOrNull(kSizingAnnotation, record ? formatResizeRecord(*record) : ""); });
  return {.key = pod.uid,
          .verb = runtime::Verb::MergePatch,
          .path = kPodResource.path(pod.ns, pod.name),
          .when = unchanged(pod),
          .body = out.take()};
}

std::vector<runtime::PatchOperation> setResources(const Pod& pod, const PodSize& size) {
  std::vector<runtime::PatchOperation> patch;
  ByName<int64_t> positions;
  for (const Container& container : pod.effective->containers) {
    const std::string list = container.role == Role::App ? "containers" : "initContainers";
    const std::string base = fmt::format("/spec/{}/{}/resources", list, positions[list]++);
    const ContainerSize* wanted = lookup(size, container.name);
    if (wanted == nullptr) continue;
    for (const std::string_view resource : kSizedResources) {
      const auto set = [&](std::string_view side, std::optional<Amount> before, std::optional<Amount> after) {
        if (after && before != after)
          patch.push_back(
              {"add", fmt::format("{}/{}/{}", base, side, resource), json::toText(quantityText(resource, *after))});
      };
      set("requests", sizeOf(container).of(resource).request, wanted->of(resource).request);
      set("limits", sizeOf(container).of(resource).limit, wanted->of(resource).limit);
    }
  }
  return patch;
}

}  // namespace allot::sizing
