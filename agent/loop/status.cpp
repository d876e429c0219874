#include "agent/loop/status.h"

#include "shared/base/log.h"
#include "shared/program/metrics.h"

namespace allot::agent {
namespace {

std::vector<Metric> metricsOf(const Status& status, const uplink::Spool::Totals& spool,
                              const std::list<uplink::Sender>& senders) {
  using enum Metric::Type;
  const auto single = [](int64_t value) { return std::vector<Metric::Sample>{{{}, static_cast<double>(value)}}; };
  Metric connected{"allot_agent_connected", Gauge, "Whether reports reach this aggregator."};
  for (const auto& sender : senders)
    connected.samples.push_back({{{"server", sender.server().url()}}, sender.connected() ? 1.0 : 0.0});
  return {
      {"allot_agent_cgroups", Gauge, "Cgroups in the last report.", single(status.cgroups)},
      {"allot_agent_reports_total", Counter, "Measurements made.", single(status.reports)},
      {"allot_agent_kills_total", Counter, "Kills found.", single(status.kills)},
      {"allot_agent_spool_reports", Gauge, "Reports that wait to be sent.",
       single(static_cast<int64_t>(spool.reports))},
      {"allot_agent_spool_bytes", Gauge, "Disk space of the reports that wait.", single(spool.size.value)},
      {"allot_agent_reports_dropped_total", Counter, "Reports lost to the spool's limit.", single(spool.dropped)},
      {"allot_agent_reports_rejected_total", Counter, "Reports set aside as damaged or refused for good.",
       single(spool.rejected)},
      connected,
  };
}

}  // namespace

std::unique_ptr<http::Server> serveStatus(const Settings& settings, const Status& status, uplink::Spool& spool,
                                          const std::list<uplink::Sender>& senders) {
  const std::string& listen = settings.listen;
  if (listen == "off") return nullptr;
  const auto handler = [&](const http::Request& request) {
    const std::string path = request.target.substr(0, request.target.find('?'));
    if (path == "/metrics") return metricsResponse(metricsOf(status, spool.totals(), senders));
    if (path == "/readyz" && status.reports == 0)
      return http::errorResponse(Error(Fault::Unreachable, "no report yet"));
    if (path == "/healthz" || path == "/readyz") return http::textResponse("ok\n");
    return http::errorResponse(Error(Fault::NotFound, "the agent serves /healthz, /readyz and /metrics"));
  };
  try {
    const auto address = http::parseListenAddress(listen.empty() ? kDefaultListen : listen);
    auto server = std::make_unique<http::Server>(http::Server::Options{.address = address,
                                                                       .handler = handler,
                                                                       .certificateFile = settings.certificateFile,
                                                                       .keyFile = settings.keyFile,
                                                                       .maxConnections = 64});
    log::info("listening on {}", server->url());
    return server;
  } catch (const Error& error) {
    if (!listen.empty() || !settings.certificateFile.empty()) refuse("--listen: {}", error.what());
    log::warning("{}; going on without /healthz and /metrics", error.what());
    return nullptr;
  }
}

}  // namespace allot::agent
