#include "shared/base/cancellation.h"

#include <utility>

namespace allot {
namespace {

std::stop_token& tokenOfThisThread() {
  thread_local std::stop_token token;
  return token;
}

}  // namespace

CancellationScope::CancellationScope(std::stop_token stop)
    : outer_(std::exchange(tokenOfThisThread(), std::move(stop))) {}

CancellationScope::~CancellationScope() { tokenOfThisThread() = std::move(outer_); }

std::stop_token currentCancellation() { return tokenOfThisThread(); }

void throwIfCancelled() {
  if (tokenOfThisThread().stop_requested()) throw Cancelled();
}

}  // namespace allot
