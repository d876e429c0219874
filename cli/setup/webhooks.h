#pragma once

#include <string_view>

namespace allot::cli {

constexpr std::string_view kWebhookConfigurations =
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
/// Of our webhook, whatever its configuration is called.
constexpr std::string_view kWebhookName = "pods.allot.dev";

}  // namespace allot::cli
