#include "shared/kube/client.h"

#include <algorithm>

#include "shared/base/file.h"
#include "shared/base/wait.h"

namespace allot::kube {
namespace {

constexpr Duration kFileRereadInterval = 1min;
constexpr int kMaxWaits = 10;

Credential loadCredential(const Config& config, const std::stop_token& stop) {
  Credential credential{config.token, config.tls.certificate, config.tls.key, now() + kFileRereadInterval};
  if (!config.tokenFile.empty()) credential.token = trim(readFile(config.tokenFile));
  if (!config.certificateFile.empty()) credential.certificate = readFile(config.certificateFile);
  if (!config.keyFile.empty()) credential.key = readFile(config.keyFile);
  const bool hasStaticCredential = !credential.token.empty() || !credential.certificate.empty();
  return config.exec && !hasStaticCredential ? runExecPlugin(config, stop) : credential;
}

/// How long the server asks us to wait before the same request; empty where it doesn't.
std::optional<Duration> requestedWait(const http::Response& response) {
  const auto seconds = parseInteger(http::header(response.headers, "retry-after"));
  if (response.status != 429 && !(response.status >= 500 && seconds)) return std::nullopt;
  return 1s * std::clamp<int64_t>(seconds.value_or(1), 0, 300);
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

http::Client& Client::connectionFor(const Credential& credential) {
  http::TlsOptions tls = cluster_->config().tls;
  tls.certificate = credential.certificate;
  tls.key = credential.key;
  if (!connection_ || tls != tls_) {
    tls_ = tls;
    connection_.emplace(cluster_->config().server, tls_, stop_);
  }
  return *connection_;
}

http::Response Client::send(http::Request request, Duration timeout,
                            const std::function<bool(std::string_view)>& onLine) {
  request.headers["accept"] = "application/json";
  if (const auto& user = cluster_->config().impersonate; !user.empty()) request.headers["impersonate-user"] = user;
  bool refreshed = false;
  for (int waits = 0;;) {
    const Credential credential = cluster_->credential(stop_);
    if (!credential.token.empty()) request.headers["authorization"] = "Bearer " + credential.token;
    http::Client& connection = connectionFor(credential);
    if (request.method != "GET" && !cluster_->mayWrite()) fail(Fault::Unreachable, "this replica no longer leads");
    http::Response response = onLine ? connection.stream(request, timeout, onLine) : connection.send(request, timeout);
    if (response.status == 401 && !refreshed) {
      refreshed = true;
      cluster_->discard(credential);
      continue;
    }
    const auto wait = requestedWait(response);
    if (!wait || retryAfter_ == RetryAfter::Ignore || waits == kMaxWaits) return response;
    if (!sleepFor(*wait, stop_)) return response;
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
