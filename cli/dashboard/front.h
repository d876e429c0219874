#pragma once

#include "shared/http/server.h"

namespace allot::cli {

/// The reason of a refusal that no token would mend, so that the page asks for none.
constexpr std::string_view kSignedOut = "signed-out";

/// Serves the dashboard on loopback. Any user of this machine can connect there, so the API is only for those who know
/// a secret, which is made anew for each run.
class DashboardFront {
 public:
  /// `api` answers the requests that have the secret, on several threads at once. With `port` 0, any free one is taken.
  DashboardFront(uint16_t port, http::Handler api);

  /// The address that opens `view`, such as "/nodes/a", signed in. The secret is in its fragment, which a browser puts
  /// in no request and no Referer.
  std::string linkTo(std::string_view view) const;

 private:
  http::Admitted admit(const http::Request& head) const;

  const std::string secret_;
  const http::Handler api_;
  const http::Server server_;
};

}  // namespace allot::cli
