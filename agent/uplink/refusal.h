#pragma once

#include "shared/http/message.h"

namespace allot::uplink {

/// What a failed delivery says about the report itself.
enum class Refusal {
  /// Nothing is known against the report, so it is kept for as long as the spool has space.
  Temporary,
  /// Either the report or the agent's configuration is wrong. It is the report if the server accepts others meanwhile.
  Ambiguous,
  /// The aggregator has read the report and will never accept it.
  Permanent,
};

/// Judges a response that is not a success, by its status, `error.code` and `error.reason`.
Refusal classifyRefusal(const http::Response& response);

}  // namespace allot::uplink
