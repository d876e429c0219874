#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

/// A node scores 0 up to the first, and `kMaxScore` from the second for each container.
constexpr int64_t kLeastImageBytes = int64_t{23} << 20;
constexpr int64_t kMostImageBytes = int64_t{1000} << 20;
/// No real image is larger, and the sizes of a pod's images can be added up.
constexpr int64_t kMaxImageSize = int64_t{1} << 44;

/// As in NodeImage. An image without a tag has the tag "latest", and nothing else is filled in.
size_t hashOfImage(const std::string& image) {
  const size_t last = image.find_last_of(":/");
  const bool hasTag = last != std::string::npos && image[last] == ':';
  return hasTag ? std::hash<std::string_view>()(image) : std::hash<std::string_view>()(image + ":latest");
}

}  // namespace

/// Scores a node by the size of the pod's images that it holds. An image counts for less where few nodes hold it, so
/// that a workload's pods don't all follow the first.
class ImageLocality final : public Plugin {
 public:
  explicit ImageLocality(const PluginContext& context) : Plugin(context, {.name = "ImageLocality"}) {}

  void score(const PodToPlace& pod, Scores& scores) override {
    if (!isIndexed_) {
      isIndexed_ = true;
      for (const NodeId node : cluster().nodes()) nodeMoved(node, 1);
    }
    if (images_.empty()) return scores.giveAll(0);
    if (lastRequests_ != pod.pod.effective) {
      lastRequests_ = pod.pod.effective;
      addUpImages(lastRequests_->containers);
    }
    if (bytesOnNode_.empty()) return scores.giveAll(0);

    const int64_t most = kMostImageBytes * std::ssize(lastRequests_->containers);
    int64_t lastBytes = 0;
    int64_t lastScore = 0;
    scores.give([&](NodeId node) {
      // Most nodes hold the same of the pod's images, and a division is slow.
      if (std::exchange(lastBytes, bytesOnNode_[node]) == bytesOnNode_[node]) return lastScore;
      const int64_t counted = std::clamp(lastBytes, kLeastImageBytes, most);
      lastScore = kMaxScore * (counted - kLeastImageBytes) / (most - kLeastImageBytes);
      return lastScore;
    });
  }

  void nodeMoved(NodeId node, int change) override {
    if (!isIndexed_) return;
    lastRequests_.reset();
    for (const NodeImage& held : cluster().node(node).images) {
      Image& image = images_[held.nameHash];
      if (image.holders.empty()) image.size = std::clamp<int64_t>(held.size.value, 0, kMaxImageSize);
      if (change < 0) {
        std::erase(image.holders, node);
      } else if (image.holders.empty() || image.holders.back() != node) {
        image.holders.push_back(node);
      }
    }
  }

 private:
  struct Image {
    int64_t size = 0;  ///< As the first node that holds it states it.
    std::vector<NodeId> holders;
  };

  void addUpImages(const std::vector<Container>& containers) {
    std::vector<std::pair<const Image*, int64_t>> wanted;
    int64_t total = 0;
    for (const Container& container : containers) {
      const Image* image = lookup(images_, hashOfImage(container.image));
      if (image == nullptr) continue;
      const double share = static_cast<double>(image->holders.size()) / static_cast<double>(cluster().nodes().size());
      total += wanted.emplace_back(image, static_cast<int64_t>(static_cast<double>(image->size) * share)).second;
    }
    bytesOnNode_.clear();
    if (total <= kLeastImageBytes) return;
    bytesOnNode_.resize(cluster().idLimit());
    for (const auto& [image, bytes] : wanted) {
      for (const NodeId node : image->holders) bytesOnNode_[node] += bytes;
    }
  }

  bool isIndexed_ = false;  ///< Many simulations never score a node, so the index is made at the first need.
  std::unordered_map<size_t, Image> images_;
  std::shared_ptr<const EffectiveRequests> lastRequests_;
  std::vector<int64_t> bytesOnNode_;  ///< Of the images in `lastRequests_`. It is empty where every node scores 0.
};

template std::unique_ptr<Plugin> makePlugin<ImageLocality>(const PluginContext&);

}  // namespace allot
