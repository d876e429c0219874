#pragma once

#include <memory>

#include "core/model/selector.h"

namespace allot {

/// The labels of a pod. Copies share one map, as do the pods of one template. It reads as `Labels` does.
class SharedLabels {
 public:
  SharedLabels() = default;
  SharedLabels(Labels labels) : labels_(std::make_shared<const Labels>(std::move(labels))) {}
  SharedLabels(std::initializer_list<Labels::value_type> labels) : SharedLabels(Labels(labels)) {}
  explicit SharedLabels(std::shared_ptr<const Labels> labels) : labels_(std::move(labels)) {}

  const Labels& all() const {
    static const Labels kNone;
    return labels_ ? *labels_ : kNone;
  }
  operator const Labels&() const { return all(); }

  Labels::const_iterator begin() const { return all().begin(); }
  Labels::const_iterator end() const { return all().end(); }
  Labels::const_iterator find(std::string_view key) const { return all().find(key); }
  bool contains(std::string_view key) const { return all().contains(key); }
  bool empty() const { return all().empty(); }
  bool operator==(const SharedLabels& other) const { return labels_ == other.labels_ || all() == other.all(); }

  /// Adds each of `more` whose key is not there yet. Copies of it stay as they are.
  void addMissing(const Labels& more) {
    Labels merged = all();
    merged.insert(more.begin(), more.end());
    *this = std::move(merged);
  }
  void set(std::string key, std::string value) {
    Labels changed = all();
    changed.insert_or_assign(std::move(key), std::move(value));
    *this = std::move(changed);
  }

 private:
  std::shared_ptr<const Labels> labels_;
};

template <class Writer>
void write(Writer& out, const SharedLabels& labels) {
  out.value(labels.all());
}

}  // namespace allot
