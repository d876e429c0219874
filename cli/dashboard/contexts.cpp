#include "cli/dashboard/contexts.h"

#include <mutex>

#include "aggregator/api/messages/answer.h"
#include "shared/http/url.h"

namespace allot::cli {
namespace {

/// Each has its own lock, so that a cluster which doesn't answer holds up no other.
struct ContextBackend {
  std::mutex mutex;
  http::Handler api;
};

http::Response listContexts(const std::vector<std::string>& names, const std::string& current) {
  const auto items = [&](json::Writer& out) {
    for (const std::string& name : names) {
      out.object([&] {
        out.field("name", name);
        out.field("current", name == current);
      });
    }
  };
  return http::jsonResponse(api::answerText(items, {}));
}

}  // namespace

http::Handler withContexts(std::vector<std::string> names, std::string current, http::Handler first,
                           std::function<http::Handler(const std::string&)> open) {
  const auto backends = std::make_shared<std::map<std::string, ContextBackend>>();
  for (const std::string& name : names) backends->try_emplace(name);
  (*backends)[current].api = std::move(first);
  return [backends, names = std::move(names), current = std::move(current),
          open = std::move(open)](const http::Request& request) {
    if (request.target == "/api/v1/contexts") return listContexts(names, current);
    const std::string chosen =
        http::parseTarget(fmt::format("/{}", http::header(request.headers, "allot-context"))).path.substr(1);
    const auto found = backends->find(chosen.empty() ? current : chosen);
    if (found == backends->end()) fail(Fault::NotFound, "the kubeconfig has no context {}", quote(chosen));
    std::unique_lock lock(found->second.mutex);
    if (!found->second.api) found->second.api = open(chosen);
    lock.unlock();
    return found->second.api(request);
  };
}

}  // namespace allot::cli
