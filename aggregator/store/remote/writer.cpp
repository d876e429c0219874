#include "aggregator/store/remote/writer.h"

namespace allot::remote {
namespace {

constexpr int kConflict = 409;
constexpr int kTooManyRequests = 429;

}  // namespace

std::optional<std::string> Writer::write(const WriteRequest& request) {
  if (request.samples() == 0) return std::nullopt;
  if (refusesEverything_) checkTakesEmptyRequest();
  const http::Response response = post(request);
  if (response.ok()) return std::nullopt;
  // A conflict is always about the samples. Any other status may be about the URL or the credentials, even a 400.
  if (response.status != kConflict) checkTakesEmptyRequest();
  return connection_.describe(response);
}

Duration Writer::requestedPause() const {
  return std::max(std::chrono::ceil<Duration>(notBefore_ - std::chrono::steady_clock::now()), Duration());
}

void Writer::checkTakesEmptyRequest() {
  const http::Response response = post({});
  refusesEverything_ = !response.ok();
  if (refusesEverything_) throw Error(Fault::Unreachable, connection_.describe(response));
}

http::Response Writer::post(const WriteRequest& request) {
  http::Response response = connection_.send({.method = "POST",
                                              .headers = {{"content-type", "application/x-protobuf"},
                                                          {"content-encoding", "snappy"},
                                                          {"x-prometheus-remote-write-version", "0.1.0"}},
                                              .body = request.body()});
  if (response.status != kTooManyRequests && response.status < 500) return response;
  notBefore_ = std::chrono::steady_clock::now() + http::retryAfterOf(response).value_or(0s);
  throw Error(Fault::Unreachable, connection_.describe(response));
}

}  // namespace allot::remote
