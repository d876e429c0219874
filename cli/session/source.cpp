#include "cli/session/source.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/files/files.h"
#include "aggregator/cluster/watch/cluster.h"
#include "aggregator/recording/intake.h"

namespace allot::cli {
namespace {

constexpr std::string_view kLocalServer = "http://127.0.0.1:7740";

/// A line on a terminal's standard error that shows once a load has taken a while, and is wiped at its end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(ProgressLine&&) = delete;
  ~ProgressLine() {
    if (shown_) std::fputs("\r\x1b[K", stderr);
  }

  void show(std::string_view text) {
    if (isatty(STDERR_FILENO) == 0 || now() < next_) return;
    constexpr size_t kMaxLength = 70;
    if (text.size() > kMaxLength) text.remove_prefix(text.size() - kMaxLength);
    fmt::print(stderr, "\r\x1b[KReading {}", printable(text));
    next_ = now() + 100ms;
    shown_ = true;
  }

 private:
  Time next_ = now() + 300ms;
  bool shown_ = false;
};

Credentials withEnvironment(Credentials given) {
  if (given.token.empty() && given.tokenFile.empty()) {
    given.token = environment("ALLOT_TOKEN");
    given.tokenFile = environment("ALLOT_TOKEN_FILE");
  }
  if (given.caFile.empty()) given.caFile = environment("ALLOT_CA_FILE");
  if (given.serverName.empty()) given.serverName = environment("ALLOT_TLS_SERVER_NAME");
  return given;
}

}  // namespace

Source::Source(const Options& options, bool needsAggregator) : options_(options) {
  const bool namesCluster = !options.kube.kubeconfig.empty() || !options.kube.context.empty();
  const bool namesFiles = !options.files.empty();
  const std::array named{namesCluster, namesFiles, !options.server.empty()};
  if (std::ranges::count(named, true) > 1) refuse("give only one of --server, -f, and --kubeconfig or --context");
  if (needsAggregator && (namesCluster || namesFiles)) refuse("only an aggregator knows that: give --server");
  if (namesFiles) return;

  std::string url = options.server;
  if (url.empty() && !namesCluster) url = environment("ALLOT_SERVER");
  if (url.empty() && !needsAggregator) config_ = kube::findConfig(options.kube);
  if (config_) return;
  if (namesCluster) refuse("--context: there is no kubeconfig");

  usesDefaultServer_ = url.empty();
  if (usesDefaultServer_) url = kLocalServer;
  endpoint_.emplace(within("--server", [&] { return http::parseOrigin(url); }), withEnvironment(options.credentials));
  if (endpoint_->exposesToken())
    fmt::print(stderr, "warning: {} is plain HTTP, so the token crosses the network unencrypted\n",
               endpoint_->server().url());
}

Source::~Source() = default;

std::string Source::podNamespace() const {
  if (options_.allNamespaces) return "";
  return options_.ns.empty() && config_ ? config_->ns : options_.ns;
}

void Source::load(const std::string& onlyNamespace) {
  const auto cluster = config_ ? std::make_shared<kube::Cluster>(*config_) : nullptr;
  service_ = std::make_unique<api::Service>(cluster ? Origin::Cluster : Origin::Files, std::nullopt, cluster);
  ProgressLine line;
  const Progress progress = [&](std::string_view text) { line.show(text); };
  if (cluster) {
    listCluster(cluster, onlyNamespace, service_->caches, progress);
  } else {
    loadFiles(options_.files, service_->caches, progress);
  }
  recordListedKills(service_->caches, service_->db);
}

std::string Source::send(http::Request request, const std::string& onlyNamespace) {
  http::Response response;
  if (endpoint_) {
    try {
      response = endpoint_->prepare(request).send(request, 2min);
    } catch (const Error& error) {
      if (!usesDefaultServer_) throw;
      throw error.withMessage(
          fmt::format("{}; start an aggregator here, or give --server, -f or --kubeconfig", error.what()));
    }
    if (response.ok() && !response.body.starts_with("{\"items\":"))
      fail(Fault::Unreachable, "{} is not an aggregator", endpoint_->server().url());
  } else {
    // Files are read once. A cluster is listed for each request, so that --watch sees it change.
    if (!service_ || config_) load(onlyNamespace);
    response = api::handle(*service_, request);
  }
  if (!response.ok()) throw http::errorOf(response);
  return std::move(response.body);
}

void Source::stream(http::Request request, const std::function<bool(std::string_view)>& onLine) {
  const http::Response response = endpoint_->prepare(request).stream(request, http::kClientTimeout, onLine);
  if (!response.ok()) throw http::errorOf(response);
}

void Source::download(http::Request request, const std::function<void(std::string_view)>& onPiece) {
  const http::Response response = endpoint_->prepare(request).download(request, 30min, onPiece);
  if (!response.ok()) throw http::errorOf(response);
}

}  // namespace allot::cli
