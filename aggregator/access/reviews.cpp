#include "aggregator/access/reviews.h"

#include "aggregator/access/tokens.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::access {
namespace {

/// A token for this audience is of no use at the API server, so agents give away nothing with it.
constexpr std::string_view kAudience = "allot";
constexpr Duration kBriefly = 10s, kTimeout = 3s;

/// From 2 to 5 minutes by the token, so that nodes that came at once don't return at once.
Duration lifeOf(const Reviews::Asker& asker, bool yes) {
  return asker.report && yes ? 2min + 700ms * static_cast<unsigned char>(asker.digest[0]) : kBriefly;
}

/// What is remembered for reports serves no other route.
std::string keyOf(const Reviews::Asker& asker) { return (asker.report ? "r" : "-") + asker.digest; }

}  // namespace

std::string User::node() const {
  const auto* names = lookup(extra, "authentication.kubernetes.io/node-name");
  return names != nullptr && names->size() == 1 ? names->front() : "";
}

std::string Action::text() const {
  return fmt::format("{} {}{}{}{} {}", verb, resource, group.empty() ? "" : ".", group,
                     name.empty() ? "" : " " + quote(name),
                     ns.empty() ? "in the whole cluster" : "in namespace " + quote(ns));
}

std::string Reviews::post(const std::string& path, const std::string& body) {
  std::list<kube::Client> taken;
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.emplace_back(cluster_, std::stop_token(), kube::Client::RetryAfter::Ignore);
  taken.splice(taken.end(), idle_, idle_.begin());
  lock.unlock();
  try {
    http::Response response =
        taken.front().send({"POST", path, {{"content-type", "application/json"}}, body}, kTimeout);
    lock.lock();
    idle_.splice(idle_.begin(), taken);
    if (!response.ok()) throw http::errorOf(response);
    return std::move(response.body);
  } catch (const Error& error) {
    // Also where it refuses us: that is no verdict on the caller.
    fail(Fault::Unreachable, "Kubernetes can't be asked about the caller: {}", error.what());
  }
}

UserPtr Reviews::review(std::string_view token, const std::vector<std::string>& audiences) {
  const std::string question = json::objectText([&](json::Writer& out) {
    out.key("spec").object([&] {
      out.field("token", token);
      out.field("audiences", audiences);
    });
  });
  json::Parser parser;
  const json::Value status = parser.parse(post("/apis/authentication.k8s.io/v1/tokenreviews", question))["status"];
  if (!status["authenticated"].boolean() || (!audiences.empty() && status["audiences"].strings() != audiences))
    return nullptr;
  const json::Value given = status["user"];
  User user{given["username"].string(), given["uid"].string(), given["groups"].strings()};
  for (const auto& [key, values] : given["extra"].members()) user.extra[std::string(key)] = values.strings();
  return std::make_shared<const User>(std::move(user));
}

std::optional<UserPtr> Reviews::identify(const Asker& asker) {
  if (auto known = users_.recall(keyOf(asker)); known || asker.patience == http::Blocking::Forbidden) return known;
  // The likelier audience comes first, since the API server logs each miss.
  const std::vector<std::string> ours{std::string(kAudience)}, its;
  UserPtr user = review(asker.token, asker.report ? ours : its);
  if (!user) user = review(asker.token, asker.report ? its : ours);
  users_.keep(keyOf(asker), user, lifeOf(asker, user != nullptr));
  return user;
}

std::optional<bool> Reviews::allows(const Asker& asker, const User& user, const Action& action) {
  const std::string attributes = json::toText(ByName<std::string>{{"verb", action.verb},
                                                                  {"group", action.group},
                                                                  {"resource", action.resource},
                                                                  {"namespace", action.ns},
                                                                  {"name", action.name}});
  const std::string key = digestOf(keyOf(asker) + attributes);
  if (const auto known = verdicts_.recall(key); known || asker.patience == http::Blocking::Forbidden) return known;
  const std::string question = json::objectText([&](json::Writer& out) {
    out.key("spec").object([&] {
      out.field("user", user.name);
      out.field("uid", user.uid);
      out.field("groups", user.groups);
      out.field("extra", user.extra);
      out.key("resourceAttributes").raw(attributes);
    });
  });
  json::Parser parser;
  const bool allowed =
      parser.parse(post("/apis/authorization.k8s.io/v1/subjectaccessreviews", question))["status"]["allowed"].boolean();
  verdicts_.keep(key, allowed, lifeOf(asker, allowed));
  return allowed;
}

}  // namespace allot::access
