#include "cli/connect/aggregator.h"

#include "shared/http/server.h"

namespace allot::cli {
namespace {

class AggregatorAtUrl final : public Aggregator {
 public:
  AggregatorAtUrl(const http::Origin& server, const Credentials& credentials)
      : credentials_(credentials), endpoint_(server, credentials) {}

  http::Response exchange(http::Request request, const Exchange& run) override {
    http::Client& client = endpoint_.prepare(request);
    return run(client, request);
  }
  std::string name() const override { return endpoint_.server().url(); }
  /// TLS on loopback is usually a forwarded port, behind which the network is slow.
  bool gainsFromGzip() const override { return endpoint_.server().tls || !http::isLoopback(endpoint_.server().host); }
  std::unique_ptr<Aggregator> another() const override {
    return std::make_unique<AggregatorAtUrl>(endpoint_.server(), credentials_);
  }
  bool exposesToken() const { return endpoint_.exposesToken(); }

 private:
  const Credentials credentials_;
  Endpoint endpoint_;
};

}  // namespace

http::Response Aggregator::send(const http::Request& request, Duration timeout) {
  return exchange(request,
                  [&](http::Client& client, const http::Request& ready) { return client.send(ready, timeout); });
}

std::unique_ptr<Aggregator> aggregatorAt(const http::Origin& server, const Credentials& credentials) {
  auto aggregator = std::make_unique<AggregatorAtUrl>(server, credentials);
  if (aggregator->exposesToken())
    fmt::print(stderr, "warning: {} is plain HTTP, so the token crosses the network unencrypted\n", server.url());
  return aggregator;
}

}  // namespace allot::cli
