#include "cli/setup/certificate.h"

#include <openssl/evp.h>
#include <sys/stat.h>

#include <array>

#include "cli/setup/webhooks.h"
#include "cli/setup/x509.h"
#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::cli {
namespace {

struct Part {
  std::string_view name;
  std::string Certificates::*text;
  mode_t mode;
};
/// A group may read the server's key, so that the aggregator needn't own it.
constexpr std::array<Part, 4> kParts{{{"ca.key", &Certificates::authorityKey, 0600},
                                      {"ca.crt", &Certificates::authority, 0644},
                                      {"tls.key", &Certificates::key, 0640},
                                      {"tls.crt", &Certificates::certificate, 0644}}};
constexpr auto kMergePatch = "application/strategic-merge-patch+json";

std::string decodeBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  bytes.resize(std::max(size, 0));
  return bytes.substr(0, bytes.find('\0'));  // Padding comes out as zeros, and PEM has none of its own.
}

}  // namespace

bool certifyFolder(const std::string& folder, const std::vector<std::string>& hosts) {
  const auto pathOf = [&](const Part& part) { return fmt::format("{}/{}", folder, part.name); };
  Certificates old;
  for (const Part& part : kParts) old.*part.text = exists(pathOf(part)) ? readFile(pathOf(part)) : "";
  const Certificates fresh = within(folder, [&] { return renew(old, hosts); });
  makeDirectory(folder);
  for (const Part& part : kParts) {
    if (fresh.*part.text == old.*part.text) continue;
    replaceFile(pathOf(part), fresh.*part.text, Durability::Synced);
    if (chmod(pathOf(part).c_str(), part.mode) != 0) refuse("{}: {}", pathOf(part), systemError());
  }
  return fresh != old;
}

bool certifyCluster(kube::Client& client, const CertificateHome& home, const std::vector<std::string>& hosts) {
  const auto pathOf = [&](std::string_view plural, const std::string& name) {
    return fmt::format("/api/v1/namespaces/{}/{}/{}", http::escape(home.ns), plural, http::escape(name));
  };
  json::Parser parser;
  const json::Value secret = parser.parse(client.call("GET", pathOf("secrets", home.secret)));
  Certificates old;
  for (const Part& part : kParts) old.*part.text = decodeBase64(secret["data"][part.name].text());
  const Certificates fresh = within("Secret " + home.secret, [&] { return renew(old, hosts); });
  if (fresh != old) {
    // With the version, the second of two runs at once fails, and doesn't leave a mix of both.
    const std::string patch = json::objectText([&](json::Writer& out) {
      out.key("metadata").object([&] { out.field("resourceVersion", secret["metadata"]["resourceVersion"].text()); });
      out.key("stringData").object([&] {
        for (const Part& part : kParts) out.field(part.name, fresh.*part.text);
      });
    });
    client.call("PATCH", pathOf("secrets", home.secret), patch, kMergePatch);
  }
  // Pods wait for the ConfigMap, so once they run the webhook is trusted too.
  if (!home.webhook.empty()) {
    client.call("PATCH", fmt::format("{}/{}", kWebhookConfigurations, http::escape(home.webhook)),
                fmt::format(R"({{"webhooks":[{{"name":"{}","clientConfig":{{"caBundle":"{}"}}}}]}})", kWebhookName,
                            kube::encodeBase64(fresh.authority)),
                kMergePatch);
  }
  if (!home.configMap.empty()) {
    client.call("PATCH", pathOf("configmaps", home.configMap),
                fmt::format(R"({{"data":{{"ca.crt":{}}}}})", json::toText(fresh.authority)), kMergePatch);
  }
  return fresh != old;
}

}  // namespace allot::cli
