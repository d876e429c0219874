#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "shared/base/text.h"

namespace allot::http {

/// A supply of something that callers hold for a while, such as streams. Thread-safe.
///
/// A caller gets more only while it holds less than is still free. So one caller can take half of the supply, a second
/// one half of the rest, and so on.
class FairShare {
 public:
  /// Its destruction gives back what was taken. It must not outlive the supply.
  using Holding = std::shared_ptr<void>;

  /// `state` follows a number in a refusal, as "streams are open" does.
  FairShare(size_t supply, std::string state) : supply_(supply), state_(std::move(state)) {}

  /// Throws an Error with the reason `kBusy` if the caller may have no more.
  [[nodiscard]] Holding take(const std::string& caller, size_t amount = 1);

 private:
  void giveBack(const std::string& caller, size_t amount);

  const size_t supply_;
  const std::string state_;
  std::mutex mutex_;
  size_t heldByAll_ = 0;
  ByName<size_t> held_;
};

}  // namespace allot::http
