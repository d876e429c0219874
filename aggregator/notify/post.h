#pragma once

#include <stop_token>

#include "aggregator/notify/settings.h"

namespace allot::notify {

/// Throws where its URL or its file can't be used.
void checkReceiver(const Receiver& receiver);

struct Posted {
  std::string failure;     ///< Empty where the receiver has taken it.
  bool isRefused = false;  ///< It will never take this body.
  Duration retryAfter{};
};
Posted post(const Settings& settings, const Receiver& receiver, std::string body, const std::stop_token& stop = {});

}  // namespace allot::notify
