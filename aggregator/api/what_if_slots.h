#pragma once

#include <string>

#include "shared/http/fair_share.h"

namespace allot::api {

constexpr size_t kMaxWhatIfs = 16;

/// Bounds the what-ifs and long reads of history that run at one time, so that some workers stay free for other
/// requests. One caller gets at most half of the slots. Thread-safe.
class WhatIfSlots {
 public:
  /// While it exists, the slots that its thread takes are for one request of `caller`.
  class RequestScope {
   public:
    explicit RequestScope(std::string caller);
    RequestScope(RequestScope&&) = delete;
    ~RequestScope();
  };

  /// A request takes one slot, however many of its steps ask for one. This throws if the caller may have no more.
  http::FairShare::Holding take();

 private:
  http::FairShare slots_{kMaxWhatIfs, "what-ifs are running"};
};

}  // namespace allot::api
