#pragma once

#include <list>

#include "aggregator/access/memory.h"
#include "shared/http/server.h"
#include "shared/kube/client.h"

namespace allot::access {

/// Whose token it is, as the API server says.
struct User {
  std::string name, uid;
  std::vector<std::string> groups;
  ByName<std::vector<std::string>> extra;

  /// The node that the token is bound to, by way of a pod or directly. Empty where there is none.
  std::string node() const;
};
using UserPtr = std::shared_ptr<const User>;

struct Action {
  std::string verb, group, resource, ns, name;

  /// Such as `list pods in namespace "shop"`.
  std::string text() const;
};

/// TokenReviews and SubjectAccessReviews, each remembered for a while. Thread-safe.
///
/// A question has no answer where none is remembered and it may not wait. Where the API server gives none, it throws.
class Reviews {
 public:
  explicit Reviews(std::shared_ptr<kube::Cluster> cluster) : cluster_(std::move(cluster)) {}

  /// One request's token. With `report`, a yes is remembered for minutes: there are thousands of nodes.
  struct Asker {
    std::string_view token;
    std::string digest;
    http::Blocking patience;
    bool report = false;
  };

  /// Null for a token that Kubernetes doesn't know.
  std::optional<UserPtr> identify(const Asker& asker);
  std::optional<bool> allows(const Asker& asker, const User& user, const Action& action);

 private:
  UserPtr review(std::string_view token, const std::vector<std::string>& audiences);
  std::string post(const std::string& path, const std::string& body);

  const std::shared_ptr<kube::Cluster> cluster_;
  Memory<UserPtr> users_{20'000};
  Memory<bool> verdicts_{40'000};
  std::mutex mutex_;
  std::list<kube::Client> idle_;
};

}  // namespace allot::access
