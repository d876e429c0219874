#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

namespace allot {

/// Folds texts into one number.
class TextHash {
 public:
  void add(std::string_view text) { value_ = value_ * 31 + std::hash<std::string_view>()(text); }
  size_t value() const { return value_; }

 private:
  size_t value_ = 0;
};

/// Lets equal values share one copy, in whatever order and on whatever thread they are decoded. It keeps no value
/// alive. Thread-safe.
template <class T>
class SharingPool {
 public:
  /// Equal values should have the same `hash`. Unequal ones may too, and are then shared less often.
  std::shared_ptr<const T> share(T value, size_t hash) {
    const std::lock_guard lock(mutex_);
    if (byHash_.size() >= sweepAt_) {
      std::erase_if(byHash_, [](const auto& entry) { return entry.second.expired(); });
      sweepAt_ = 2 * byHash_.size() + kMinSweepAt;
    }
    std::weak_ptr<const T>& slot = byHash_[hash];
    std::shared_ptr<const T> shared = slot.lock();
    if (shared && *shared == value) return shared;
    shared = std::make_shared<const T>(std::move(value));
    slot = shared;
    return shared;
  }

 private:
  static constexpr size_t kMinSweepAt = 1024;

  std::mutex mutex_;
  std::unordered_map<size_t, std::weak_ptr<const T>> byHash_;
  size_t sweepAt_ = kMinSweepAt;
};

}  // namespace allot
