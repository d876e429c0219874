#include "cli/dashboard/front.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>

#include "aggregator/web/pages.h"
#include "cli/session/in_process.h"
#include "shared/http/callers.h"

namespace allot::cli {
namespace {

constexpr std::string_view kSecretHeader = "allot-secret";
/// A browser sends six requests at a time.
constexpr size_t kDashboardWorkers = 8;

std::string makeSecret() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) fail(Fault::Internal, "the system gives no random numbers");
  std::string secret;
  for (const unsigned char byte : bytes) secret += fmt::format("{:02x}", byte);
  return secret;
}

bool equalInConstantTime(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

http::Response servePage(const http::Request& request) {
  std::optional<http::Response> page = web::serve(request);
  return page ? std::move(*page) : http::errorResponse(Error(Fault::NotFound, "the dashboard has no such file"));
}

}  // namespace

DashboardFront::DashboardFront(uint16_t port, http::Handler api)
    : secret_(makeSecret()),
      api_(std::move(api)),
      server_({.address = {.ip = "127.0.0.1", .port = port, .loopback = true},
               .workers = kDashboardWorkers,
               .admit = [this](const http::Request& head, http::Blocking /*blocking*/) { return admit(head); }}) {}

std::string DashboardFront::linkTo(std::string_view view) const {
  return fmt::format("{}/#{}?secret={}", server_.url(), view, secret_);
}

http::Admitted DashboardFront::admit(const http::Request& head) const {
  // The page's files hold nothing of the cluster, and the browser comes to them from a file or a terminal.
  if (head.method == "GET" && !head.target.starts_with("/api/v1/")) return {.handler = servePage};
  http::refuseOtherSites(head);
  if (!equalInConstantTime(http::header(head.headers, kSecretHeader), secret_))
    throw Error(Fault::Unauthorized, "open the link that it has printed", {.reason = std::string(kSignedOut)});
  const auto answer = [this](const http::Request& request) {
    try {
      return api_(request);
    } catch (const Error& error) {
      return http::errorResponse(error);
    }
  };
  return {.handler = answer, .readOnly = isReadOnly(head), .caller = "operator"};
}

}  // namespace allot::cli
