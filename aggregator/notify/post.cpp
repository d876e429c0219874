#include "aggregator/notify/post.h"

#include "aggregator/store/remote/connection.h"
#include "shared/base/file.h"
#include "shared/json/encoding.h"

namespace allot::notify {
namespace {

struct Address {
  remote::Url url;
  std::vector<std::string> headers;
};

Address addressOf(const Receiver& receiver) {
  std::string content = receiver.urlFile.empty() ? receiver.url : readFile(receiver.urlFile);
  std::string text(trim(json::toUtf8(content)));
  try {
    Address address;
    // Without a scheme, a secret might go out in plain text unasked.
    if (!text.starts_with("http://") && !text.starts_with("https://")) refuse("it has no scheme");
    const size_t host = text.find("://") + 3;
    if (const size_t at = text.substr(0, text.find('/', host)).rfind('@'); at != std::string::npos && at >= host) {
      const std::string pair = http::parseTarget("/" + text.substr(host, at - host)).path.substr(1);
      const size_t colon = std::min(pair.find(':'), pair.size());
      address.headers = {"authorization:" + remote::basicAuthorization(pair.substr(0, colon),
                                                                       pair.substr(std::min(colon + 1, pair.size())))};
      text.erase(host, at + 1 - host);
    }
    address.url = remote::parseUrl(text);
    // Some receivers tell a path that ends in a slash from one that doesn't.
    if (receiver.format != Receiver::Format::Alertmanager && text.substr(0, text.find('?')).ends_with('/'))
      address.url.origin.prefix += "/";
    return address;
  } catch (const Error&) {
    refuse("{} must be one http or https URL", receiver.urlFile.empty() ? "it" : receiver.urlFile);
  }
}

}  // namespace

void checkReceiver(const Receiver& receiver) { addressOf(receiver); }

Posted post(const Settings& settings, const Receiver& receiver, std::string body, const std::stop_token& stop) {
  constexpr std::string_view kAlertsPath = "/api/v2/alerts";
  Address address;
  try {
    address = addressOf(receiver);
  } catch (const Error& error) {
    return {error.what()};
  }
  try {
    const bool addsPath =
        receiver.format == Receiver::Format::Alertmanager && !address.url.origin.prefix.ends_with(kAlertsPath);
    remote::Connection connection({.credentials = {.caFile = settings.caFile}, .headers = address.headers}, address.url,
                                  stop);
    const http::Response response = connection.send(
        {"POST", std::string(addsPath ? kAlertsPath : ""), {{"content-type", "application/json"}}, std::move(body)});
    if (response.ok()) return {};
    return {fmt::format("it answers {}", response.status),
            response.status == 400 || response.status == 413 || response.status == 422,
            http::retryAfterOf(response).value_or(0s)};
  } catch (const Error&) {
    return {"it can't be reached, or its certificate is not trusted"};
  }
}

}  // namespace allot::notify
