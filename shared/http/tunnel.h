#pragma once

#include <string_view>

// The API server's proxy ends TLS, takes the caller's credential off each request, and doesn't verify the server behind
// it. But once a request has been upgraded, it passes bytes on unread. A client therefore asks for the upgrade below,
// and then begins a TLS session of its own with the server: the tunnel. Only in there does the server ask for a client
// certificate, so no browser is ever prompted for one.
namespace allot::http {

constexpr std::string_view kTunnelPath = "/tunnel";
constexpr std::string_view kTunnelProtocol = "allot-tls";  ///< The value of the Upgrade header.

/// Holds what a kubeconfig's impersonation fields say, as JSON with `user`, `uid`, `groups` and `extra`. Every
/// aggregator that opens a tunnel either obeys it or refuses the request.
constexpr std::string_view kImpersonationHeader = "allot-impersonate";

}  // namespace allot::http
