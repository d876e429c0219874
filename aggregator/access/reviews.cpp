#include "aggregator/access/reviews.h"

#include "aggregator/access/client_certificate.h"
#include "aggregator/access/tokens.h"
#include "shared/json/typed.h"
#include "shared/json/value.h"

namespace allot::access {
namespace {

/// A token for this audience is of no use at the API server, so agents give away nothing with it.
constexpr std::string_view kAudience = "allot";
/// Where the API server publishes how it authenticates.
constexpr std::string_view kAuthenticationSettings =
    "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication";
constexpr Duration kUsualTtl = 10s;
constexpr Duration kTimeout = 3s;

Duration ttlOf(const Bearer& bearer, bool allowed) {
  if (!bearer.forReport || !allowed) return kUsualTtl;
  // From 2 to 5 minutes, depending on the token, so that agents that started together don't all expire together.
  return 2min + 700ms * static_cast<unsigned char>(bearer.digest[0]);
}

/// Reports have keys of their own, so that their long-lived results serve no other route.
std::string cacheKeyOf(const Bearer& bearer) { return (bearer.forReport ? "r" : "-") + bearer.digest; }

json::Tree treeOf(const ResourceAttributes& attributes) {
  return {{"verb", attributes.verb},         {"group", attributes.group},
          {"resource", attributes.resource}, {"subresource", attributes.subresource},
          {"namespace", attributes.ns},      {"name", attributes.name}};
}

User readUser(const json::Value& given) {
  User user{given["username"].string(), given["uid"].string(), given["groups"].strings()};
  for (const auto& [key, values] : given["extra"].members()) user.extra[std::string(key)] = values.strings();
  return user;
}

}  // namespace

std::string Reviews::ask(const http::Request& request) {
  // A client serves one request at a time. It is taken out of the pool, and goes back unless its connection fails.
  std::list<kube::Client> taken;
  std::unique_lock lock(mutex_);
  if (idleClients_.empty()) idleClients_.emplace_back(cluster_, std::stop_token(), kube::Client::RetryAfter::Ignore);
  taken.splice(taken.end(), idleClients_, idleClients_.begin());
  lock.unlock();
  try {
    http::Response response = taken.front().send(request, kTimeout);
    lock.lock();
    idleClients_.splice(idleClients_.begin(), taken);
    if (!response.ok()) throw http::errorOf(response);
    return std::move(response.body);
  } catch (const Error& error) {
    // Even a 403 is a 503 to the caller: it is about the aggregator's rights, and not about theirs.
    fail(Fault::Unreachable, "Kubernetes can't be asked about the caller: {}", error.what());
  }
}

std::string Reviews::post(const std::string& path, const std::string& body) {
  return ask({"POST", path, {{"content-type", "application/json"}}, body});
}

std::string Reviews::clientAuthorities() {
  if (auto cached = clientAuthorities_.get("")) return std::move(*cached);
  json::Parser parser;
  const json::Value settings = parser.parse(ask({.target = std::string(kAuthenticationSettings)}));
  // The other authority in there signs for front proxies, whose certificates are no users'.
  std::string authorities = settings["data"]["client-ca-file"].string();
  clientAuthorities_.put("", authorities, kUsualTtl);
  return authorities;
}

std::optional<UserPtr> Reviews::authenticate(const Bearer& bearer, const std::vector<std::string>& certificates) {
  if (auto cached = users_.get(cacheKeyOf(bearer))) return cached;
  if (bearer.blocking == http::Blocking::Forbidden) return std::nullopt;
  UserPtr user = userOfCertificate(certificates, clientAuthorities());
  users_.put(cacheKeyOf(bearer), user, kUsualTtl);
  return user;
}

UserPtr Reviews::reviewToken(std::string_view token, const std::vector<std::string>& audiences) {
  const json::Tree spec{{"token", token}, {"audiences", audiences}};
  const std::string answer =
      post("/apis/authentication.k8s.io/v1/tokenreviews", json::encode(json::Tree{{"spec", spec}}));
  json::Parser parser;
  const json::Value status = parser.parse(answer)["status"];
  if (!status["authenticated"].boolean()) return nullptr;
  if (!audiences.empty() && status["audiences"].strings() != audiences) return nullptr;
  return std::make_shared<const User>(readUser(status["user"]));
}

std::optional<UserPtr> Reviews::authenticate(const Bearer& bearer) {
  if (auto cached = users_.get(cacheKeyOf(bearer))) return cached;
  if (bearer.blocking == http::Blocking::Forbidden) return std::nullopt;

  // The likelier audience comes first, because the API server logs each miss.
  const std::vector<std::string> forAllot{std::string(kAudience)};
  const std::vector<std::string> forApiServer;
  UserPtr user = reviewToken(bearer.token, bearer.forReport ? forAllot : forApiServer);
  if (!user) user = reviewToken(bearer.token, bearer.forReport ? forApiServer : forAllot);
  users_.put(cacheKeyOf(bearer), user, ttlOf(bearer, user != nullptr));
  return user;
}

std::optional<bool> Reviews::allows(const Bearer& bearer, const User& user, const ResourceAttributes& attributes) {
  const json::Tree asked = treeOf(attributes);
  const std::string key = digestOf(cacheKeyOf(bearer) + json::encode(asked));
  if (const auto cached = decisions_.get(key)) return cached;
  if (bearer.blocking == http::Blocking::Forbidden) return std::nullopt;

  const json::Tree spec{{"user", user.name},
                        {"uid", user.uid},
                        {"groups", user.groups},
                        {"extra", user.extra},
                        {"resourceAttributes", asked}};
  const std::string answer =
      post("/apis/authorization.k8s.io/v1/subjectaccessreviews", json::encode(json::Tree{{"spec", spec}}));
  json::Parser parser;
  const bool allowed = parser.parse(answer)["status"]["allowed"].boolean();
  decisions_.put(key, allowed, ttlOf(bearer, allowed));
  return allowed;
}

}  // namespace allot::access
