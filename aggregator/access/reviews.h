#pragma once

#include <list>
#include <mutex>

#include "aggregator/access/ttl_cache.h"
#include "aggregator/access/user.h"
#include "shared/http/server.h"
#include "shared/kube/client.h"

namespace allot::access {

/// Who sends one request.
struct Bearer {
  std::string_view token;                               ///< Empty for a client certificate.
  std::string digest;                                   ///< Stands for the credential in the caches.
  http::Blocking blocking = http::Blocking::Forbidden;  ///< Whether the request may wait for the API server.
  bool forReport = false;  ///< For a report, a yes is cached for minutes, because there are thousands of nodes.
};

/// Sends TokenReviews and SubjectAccessReviews, and caches their results for a while. Thread-safe.
///
/// A result is empty if it is not cached and the request may not block. If the API server gives none, it throws.
class Reviews {
 public:
  explicit Reviews(std::shared_ptr<kube::Cluster> cluster) : cluster_(std::move(cluster)) {}

  /// The user is null for a token that Kubernetes doesn't know.
  std::optional<UserPtr> authenticate(const Bearer& bearer);
  /// The same for a client certificate, as in http::Request. The user is null unless the cluster has signed it.
  std::optional<UserPtr> authenticate(const Bearer& bearer, const std::vector<std::string>& certificates);
  std::optional<bool> allows(const Bearer& bearer, const User& user, const ResourceAttributes& attributes);

 private:
  UserPtr reviewToken(std::string_view token, const std::vector<std::string>& audiences);
  std::string clientAuthorities();
  std::string ask(const http::Request& request);
  std::string post(const std::string& path, const std::string& body);

  const std::shared_ptr<kube::Cluster> cluster_;
  TtlCache<UserPtr> users_{20'000};
  TtlCache<bool> decisions_{40'000};
  TtlCache<std::string> clientAuthorities_{1};
  std::mutex mutex_;
  std::list<kube::Client> idleClients_;
};

}  // namespace allot::access
