#pragma once

#include <memory>
#include <optional>

namespace allot {

/// A `std::optional` that keeps its value on the heap. It is for a large member that most objects don't have.
template <class T>
class Boxed {
 public:
  Boxed() = default;
  Boxed(std::nullopt_t /*none*/) {}
  Boxed(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Boxed(std::optional<T> value) : value_(value ? std::make_unique<T>(std::move(*value)) : nullptr) {}
  Boxed(const Boxed& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_ = std::move(other.value_);
    return *this;
  }
  ~Boxed() = default;

  explicit operator bool() const { return has_value(); }
  bool has_value() const { return value_ != nullptr; }                       // NOLINT(readability-identifier-naming)
  T value_or(T other) const { return value_ ? *value_ : std::move(other); }  // NOLINT(readability-identifier-naming)
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  /// A copy of the value.
  operator std::optional<T>() const { return value_ ? std::optional<T>(*value_) : std::nullopt; }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace allot
