#include "cli/setup/certificate.h"

#include <openssl/evp.h>
#include <sys/stat.h>

#include <array>
#include <utility>

#include "aggregator/runtime/result.h"
#include "cli/setup/webhooks.h"
#include "cli/setup/x509.h"
#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/json/typed.h"
#include "shared/json/value.h"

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

struct SecretPatch {
  Certificates certificates;
};

void to_json(json::Tree& out, const SecretPatch& patch) {
  for (const Part& part : kParts) out["stringData"][std::string(part.name)] = patch.certificates.*part.text;
}

/// Makes the API server trust `authority` when it calls our webhook.
struct WebhookPatch {
  std::string authority;
};

void to_json(json::Tree& out, const WebhookPatch& patch) {
  json::Tree webhook;
  webhook["name"] = kWebhookName;
  webhook["clientConfig"]["caBundle"] = kube::encodeBase64(patch.authority);
  out["webhooks"].push_back(std::move(webhook));
}

struct ConfigMapPatch {
  std::string authority;
};

void to_json(json::Tree& out, const ConfigMapPatch& patch) { out["data"]["ca.crt"] = patch.authority; }

template <class Patch>
void applyPatch(kube::Client& client, const std::string& path, const Patch& patch,
                const runtime::Precondition& when = {}) {
  runtime::sendNow(
      client, {.verb = runtime::Verb::StrategicMergePatch, .path = path, .when = when, .body = json::encode(patch)})
      .throwIfFailed();
}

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
    applyPatch(client, pathOf("secrets", home.secret), SecretPatch{fresh},
               {.resourceVersion = secret["metadata"]["resourceVersion"].string()});
  }
  // Pods wait for the ConfigMap, so once they run the webhook is trusted too.
  if (!home.webhook.empty()) {
    applyPatch(client, fmt::format("{}/{}", kWebhookConfigurations, http::escape(home.webhook)),
               WebhookPatch{fresh.authority});
  }
  if (!home.configMap.empty())
    applyPatch(client, pathOf("configmaps", home.configMap), ConfigMapPatch{fresh.authority});
  return fresh != old;
}

}  // namespace allot::cli
