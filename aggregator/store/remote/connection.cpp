#include "aggregator/store/remote/connection.h"

#include <openssl/evp.h>

#include <algorithm>

#include "shared/http/query.h"

namespace allot::remote {
namespace {

/// Blanking out anything shorter would garble the message and protect nothing.
constexpr size_t kShortestSecret = 4;

http::Origin withoutPath(http::Origin origin) {
  origin.prefix.clear();
  return origin;
}

}  // namespace

std::string basicAuthorization(const std::string& username, const std::string& password) {
  const std::string pair = username + ":" + password;
  std::vector<unsigned char> encoded((pair.size() + 2) / 3 * 4 + 1);
  const int length = EVP_EncodeBlock(encoded.data(), reinterpret_cast<const unsigned char*>(pair.data()),
                                     static_cast<int>(pair.size()));
  return "Basic " + std::string(encoded.begin(), encoded.begin() + length);
}

Connection::Connection(const Store& store, const Url& url, std::stop_token stop)
    : url_(url),
      headers_(parseHeaders(store.headers)),
      username_(store.username),
      passwordFile_(store.passwordFile),
      password_(username_.empty() ? "" : passwordIn(passwordFile_)),
      endpoint_(withoutPath(url.origin), store.credentials, std::move(stop)) {}

std::string Connection::targetFor(std::string_view own) const {
  std::string target = url_.origin.prefix + std::string(own);
  if (target.empty()) target = "/";
  if (url_.query.empty()) return target;
  return target + (contains(own, "?") ? "&" : "?") + url_.query;
}

http::Response Connection::send(http::Request request) {
  request.target = targetFor(request.target);
  request.headers.insert(headers_.begin(), headers_.end());
  if (passwordFile_.changed()) password_ = passwordIn(passwordFile_);
  if (!username_.empty()) request.headers["authorization"] = basicAuthorization(username_, password_);
  http::Client& client = endpoint_.prepare(request);
  lastAuthorization_ = http::header(request.headers, "authorization");
  return client.send(request);
}

std::vector<std::string> Connection::secrets() const {
  std::vector<std::string> all{password_, lastAuthorization_.substr(lastAuthorization_.find(' ') + 1)};
  for (const auto& [name, value] : headers_) all.push_back(value);
  for (const std::string_view parameter : split(url_.query, '&'))
    all.emplace_back(parameter.substr(parameter.find('=') + 1));
  const http::Query unescaped = http::parseTarget("/?" + url_.query).query;
  for (const auto& [name, values] : unescaped) {
    for (const std::string& value : http::valuesOf(unescaped, name))
      all.insert(all.end(), {value, http::escape(value)});
  }
  std::erase_if(all, [](const std::string& secret) { return secret.size() < kShortestSecret; });
  // One secret may hold another.
  std::ranges::sort(all, std::greater(), &std::string::size);
  return all;
}

std::string Connection::describe(const http::Response& response) const {
  constexpr std::string_view kBlank = "***";
  std::string text(trim(response.body));
  for (const std::string& secret : secrets()) {
    for (size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kBlank.size()))
      text.replace(at, secret.size(), kBlank);
  }
  return fmt::format("it answers {}: {}", response.status, quote(text));
}

}  // namespace allot::remote
