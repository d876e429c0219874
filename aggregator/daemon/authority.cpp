#include "aggregator/daemon/authority.h"

#include "aggregator/runtime/loop/loop.h"
#include "shared/base/file.h"
#include "shared/base/log.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::aggregator {

std::jthread startPublishingAuthority(const std::shared_ptr<kube::Cluster>& cluster, const Settings& settings) {
  if (settings.authorityFile.empty()) return {};
  const std::string path = fmt::format("/api/v1/namespaces/{}/configmaps/{}", http::escape(settings.ownNamespace),
                                       http::escape(settings.authorityConfigMap));
  const auto publish = [cluster, path, file = settings.authorityFile](const std::stop_token& stop) -> Duration {
    constexpr Duration kCompareEvery = 1min;
    const std::string authority = readFile(file);
    if (!contains(authority, "BEGIN CERTIFICATE") || contains(authority, "PRIVATE KEY"))
      refuse("{} must hold certificates, and no key", file);
    kube::Client client(cluster, stop);
    json::Parser parser;
    if (parser.parse(client.call("GET", path))["data"]["ca.crt"].text() == authority) return kCompareEvery;
    const ByName<ByName<std::string>> patch{{"data", {{"ca.crt", authority}}}};
    client.call("PATCH", path, json::toText(patch), "application/merge-patch+json");
    log::info("published the certificate authority in {}", file);
    return kCompareEvery;
  };
  return runtime::startLoop({.activity = "publishing the certificate authority"}, publish);
}

}  // namespace allot::aggregator
