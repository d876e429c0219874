#pragma once

#include "aggregator/store/remote/connection.h"
#include "aggregator/store/remote/write_request.h"

namespace allot::remote {

/// Sends the requests of remote write, and tells a store that is unavailable from one that refuses some samples.
class Writer {
 public:
  Writer(const Store& store, const std::stop_token& stop) : connection_(store, *store.write, stop) {}

  /// Returns why the store refuses these samples, if it does. The same request must then not be sent again.
  ///
  /// It throws if the store takes no samples at present: if it can't be reached, if it answers 429 or 5xx, or if it
  /// refuses even an empty request, as it does with a wrong URL or password.
  std::optional<std::string> write(const WriteRequest& request);
  /// How much is left of the time that the store has asked us to wait.
  Duration requestedPause() const;

 private:
  http::Response post(const WriteRequest& request);
  void checkTakesEmptyRequest();

  Connection connection_;
  std::chrono::steady_clock::time_point notBefore_;
  bool refusesEverything_ = false;
};

}  // namespace allot::remote
