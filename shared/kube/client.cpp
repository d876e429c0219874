#include "shared/kube/client.h"

#include <algorithm>

#include "shared/base/cancellation.h"
#include "shared/base/file.h"
#include "shared/base/wait.h"
#include "shared/http/proxy_tunnel.h"

namespace allot::kube {
namespace {

constexpr Duration kFileRereadInterval = 1min;
constexpr int kMaxWaits = 10;

Credential loadCredential(const Config& config, const std::stop_token& stop) {
  Credential credential{config.token, config.tls.certificate, config.tls.key, now() + kFileRereadInterval};
  // With both, the token stands in for a file that is missing.
  if (!config.tokenFile.empty() && (config.token.empty() || exists(config.tokenFile)))
    credential.token = trim(readFile(config.tokenFile));
  if (!config.certificateFile.empty()) credential.certificate = readFile(config.certificateFile);
  if (!config.keyFile.empty()) credential.key = readFile(config.keyFile);
  const bool hasStaticCredential =
      !credential.token.empty() || !credential.certificate.empty() || !config.username.empty();
  return config.exec && !hasStaticCredential ? runExecPlugin(config, stop) : credential;
}

http::TlsOptions tlsWith(const Credential& credential, const Config& config) {
  http::TlsOptions tls = config.tls;
  tls.certificate = credential.certificate;
  tls.key = credential.key;
  return tls;
}

http::HeaderList identityHeaders(const Credential& credential, const Config& config) {
  http::HeaderList headers;
  if (!credential.token.empty()) {
    headers.emplace_back("authorization", "Bearer " + credential.token);
  } else if (!config.username.empty()) {
    headers.emplace_back("authorization", http::basicAuthorization(config.username, config.password));
  }
  const Impersonation& as = config.impersonation;
  if (!as.user.empty()) headers.emplace_back("impersonate-user", as.user);
  if (!as.uid.empty()) headers.emplace_back("impersonate-uid", as.uid);
  for (const std::string& group : as.groups) headers.emplace_back("impersonate-group", group);
  for (const auto& [key, values] : as.extra) {
    for (const std::string& value : values) headers.emplace_back("impersonate-extra-" + http::escape(key), value);
  }
  return headers;
}

/// How long the server asks us to wait before the same request; empty where it doesn't.
std::optional<Duration> requestedWait(const http::Response& response) {
  if (response.status == 429) return http::retryAfterOf(response).value_or(1s);
  return response.status >= 500 ? http::retryAfterOf(response) : std::nullopt;
}

/// As `sleepFor`, but it also ends, and throws, when this thread's work is cancelled.
bool sleepUnlessCancelled(Duration duration, const std::stop_token& stop) {
  std::stop_source either;
  const auto wake = [&] { either.request_stop(); };
  const std::stop_callback onStop(stop, wake);
  const std::stop_callback onCancel(currentCancellation(), wake);
  const bool slept = sleepFor(duration, either.get_token());
  throwIfCancelled();
  return slept;
}

}  // namespace

Credential Cluster::credential(const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  if (!current_ || current_->expires <= now()) current_ = loadCredential(config_, stop);
  return *current_;
}

void Cluster::discard(const Credential& stale) {
  const std::lock_guard lock(mutex_);
  if (current_ && current_->token == stale.token && current_->certificate == stale.certificate) current_.reset();
}

ApiConnection Cluster::connect(Duration timeout, const std::stop_token& stop) {
  const Credential shown = credential(stop);
  http::Connector connector(config_.server, tlsWith(shown, config_), {.proxy = config_.proxy});
  return {connector.connect(timeout, stop), identityHeaders(shown, config_), shown};
}

http::Client& Client::connectionFor(const Credential& credential) {
  const Config& config = cluster_->config();
  const http::TlsOptions tls = tlsWith(credential, config);
  if (!connection_ || tls != tls_) {
    tls_ = tls;
    connection_.emplace(config.server, tls_, stop_, http::Route{.proxy = config.proxy});
  }
  connection_->setCommonHeaders(identityHeaders(credential, config));
  return *connection_;
}

http::Response Client::send(http::Request request, Duration timeout,
                            const std::function<bool(std::string_view)>& onLine) {
  request.headers["accept"] = "application/json";
  bool refreshed = false;
  for (int waits = 0;;) {
    const Credential credential = cluster_->credential(stop_);
    http::Client& connection = connectionFor(credential);
    if (request.method != "GET" && !cluster_->mayWrite()) fail(Fault::Unreachable, "this replica no longer leads");
    http::Response response = onLine ? connection.stream(request, timeout, onLine) : connection.send(request, timeout);
    if (const http::Origin& server = connection.origin(); response.status == 401 && !server.tls) {
      fail(Fault::Unauthorized, "{} wants a credential, but none is sent over plain HTTP; use its https:// address",
           server.url());
    }
    if (response.status == 401 && !refreshed) {
      refreshed = true;
      cluster_->discard(credential);
      continue;
    }
    const auto wait = requestedWait(response);
    if (!wait || retryAfter_ == RetryAfter::Ignore || waits == kMaxWaits) return response;
    if (!sleepUnlessCancelled(*wait, stop_)) return response;
    ++waits;
  }
}

std::string Client::call(std::string method, std::string target, std::string body, std::string contentType) {
  http::Response response =
      send({std::move(method), std::move(target), {{"content-type", std::move(contentType)}}, std::move(body)});
  if (!response.ok()) throw http::errorOf(response);
  return std::move(response.body);
}

}  // namespace allot::kube
