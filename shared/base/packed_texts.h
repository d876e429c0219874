#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace allot {

/// A queue of texts that are compressed while they wait. Kubernetes objects take less than a tenth of their size in it.
class PackedTexts {
 public:
  void add(std::string_view text);
  size_t size() const { return size_; }
  /// Hands over all texts in order, a few mebibytes at a time, and leaves the queue empty.
  void drain(const std::function<void(std::span<const std::string_view>)>& take);

 private:
  struct Block {
    std::string bytes;
    std::vector<size_t> sizes;
    bool isCompressed = false;
  };

  std::deque<Block> blocks_;
  size_t size_ = 0;
};

}  // namespace allot
