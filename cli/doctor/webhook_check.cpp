#include <algorithm>

#include "aggregator/controllers/placement/webhook.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/examined.h"
#include "cli/setup/webhooks.h"

namespace allot::cli {
namespace {

/// The API server gives up on the webhook after two seconds, which a busy moment can cause too.
constexpr int kProbeTries = 3;

/// One that the webhook's configuration doesn't exempt.
std::string namespaceForProbe(const Examined& examined) {
  const auto isExempt = [&](std::string_view ns) { return ns == "kube-system" || ns == examined.installation.ns; };
  if (!isExempt(examined.ns)) return examined.ns;
  return isExempt("default") ? "kube-public" : "default";
}

/// Has the API server try out a pod that has no image. Our webhook refuses it for a reason of its own. If that is not
/// called, validation refuses it next, before any quota or policy could. So no outcome makes a pod.
bool probeArrives(Examined& examined) {
  const std::string pod = fmt::format(
      R"({{"metadata":{{"name":"allot-doctor","labels":{{"{}":"true"}}}},"spec":{{"containers":[{{"name":"probe"}}]}}}})",
      kWebhookProbeLabel);
  const std::string target =
      fmt::format("/api/v1/namespaces/{}/pods?dryRun=All", http::escape(namespaceForProbe(examined)));
  for (int i = 0; i < kProbeTries; ++i) {
    const Error refusal =
        http::errorOf(examined.apiServer().send({"POST", target, {{"content-type", "application/json"}}, pod}));
    if (refusal.cause().reason == kWebhookReached) return true;
    if (refusal.cause().reason != "Invalid")
      throw refusal.withMessage(fmt::format("a dry run fails: {}", refusal.what()));
  }
  return false;
}

/// Empty if the release's configuration is gone.
std::optional<json::Value> findOwnWebhook(Examined& examined) {
  for (const json::Value& configuration : examined.get(std::string(kWebhookConfigurations))["items"].items()) {
    for (const json::Value& webhook : configuration["webhooks"].items()) {
      const bool isOfRelease = webhook["clientConfig"]["service"]["namespace"].text() == examined.installation.ns;
      if (isOfRelease && webhook["name"].text() == kWebhookName) return webhook;
    }
  }
  return std::nullopt;
}

std::string webhookPortOf(Examined& examined) {
  for (const json::Value& container : examined.aggregatorSpec()["containers"].items()) {
    for (const json::Value& port : container["ports"].items()) {
      if (port["name"].text() == "webhook") return "port " + port["containerPort"].scalar();
    }
  }
  return "the webhook's port";
}

std::string remedyForWebhook(Examined& examined) {
  std::string openNetwork = fmt::format(
      "Let the API server reach the aggregator's pods on {}, in the firewall and in any NetworkPolicy. The webhook's "
      "Service must have endpoints, and the API server's log has the cause.",
      webhookPortOf(examined));
  try {
    const std::optional<json::Value> webhook = findOwnWebhook(examined);
    if (!webhook) return "Its MutatingWebhookConfiguration is gone. Upgrade the chart to bring that back.";
    const std::string authority = readAuthority(examined.apiServer(), examined.installation);
    if ((*webhook)["clientConfig"]["caBundle"].text() != kube::encodeBase64(authority))
      return "Its caBundle is not the aggregator's authority. Upgrade the chart, or see cert-manager's CA injector.";
  } catch (const Error&) {
    // The fault is certain all the same.
  }
  return openNetwork;
}

}  // namespace

void checkWebhook(Examined& examined, Diagnoses& found) {
  if (!examined.cluster) {
    found.push_back(examined.replicas.front().servesCluster()
                        ? Diagnosis::unknown("only the API server can try it", "Run this on a kubeconfig.")
                        : Diagnosis::skipped("there is no cluster"));
  } else if (!examined.aggregatorHasFlag("--webhook-cert")) {
    found.push_back(Diagnosis::skipped("there is none, because neither placement nor domains are enforced"));
  } else if (probeArrives(examined)) {
    found.push_back(Diagnosis::ok("the API server reaches it"));
  } else if (examined.connectedReplica() == nullptr) {
    fail(Fault::Unreachable, "it didn't answer a dry run, and neither does the aggregator answer");
  } else {
    found.push_back(Diagnosis::fault(
        fmt::format("the API server doesn't reach it, so new pods in namespace {} are held to no policy or domain",
                    namespaceForProbe(examined)),
        remedyForWebhook(examined)));
  }
}

}  // namespace allot::cli
