#include "aggregator/api/views/quotas.h"

#include <algorithm>

namespace allot::api {
namespace {

void writeQuota(json::Writer& out, const ResourceQuota& quota, const std::vector<QuotaUse>& uses) {
  out.field("name", quota.meta.name);
  out.key("scopes").array([&] {
    for (const Requirement& scope : quota.scopes) out.value(formatSelector({scope}));
  });
  out.key("resources").object([&] {
    for (const auto& entry : quota.hard) {
      const std::string& key = entry.first;
      const auto use =
          std::ranges::find_if(uses, [&](const QuotaUse& it) { return it.quota == quota.meta.name && it.key == key; });
      out.key(key).object([&] {
        out.field("used", use == uses.end() ? std::nullopt : std::optional(use->used));
        out.field("hard", entry.second.amount(QuotaKey(key).resource));
      });
    }
  });
}

}  // namespace

QuotaView::QuotaView(const Snapshot& snapshot, std::string_view onlyNamespace, Notices& notices)
    : snapshot_(&snapshot) {
  Gaps gaps;
  const Index<ResourceQuota> all = snapshot.all<ResourceQuota>().notingGap(gaps);
  for (const ResourceQuota& quota : all) {
    const std::string& ns = quota.meta.ns;
    if ((onlyNamespace.empty() || ns == onlyNamespace) && !uses_.contains(ns))
      uses_.emplace(ns, quotaUsesIn(snapshot, ns, gaps));
  }
  gaps.addTo(notices);
}

std::set<std::string> QuotaView::namespaces() const {
  std::set<std::string> names;
  for (const auto& entry : uses_) names.insert(entry.first);
  return names;
}

void QuotaView::write(json::Writer& out, std::string_view ns) const {
  if (snapshot_ == nullptr) return out.null();
  const Known<ResourceQuota> quotas = snapshot_->all<ResourceQuota>();
  const std::vector<QuotaUse>* uses = lookup(uses_, ns);
  if (uses == nullptr && !quotas.health().complete()) return out.null();
  out.array([&] {
    for (const ResourceQuota& quota : quotas.seenSoFar().inNamespace(ns))
      out.object([&] { writeQuota(out, quota, *uses); });
  });
}

}  // namespace allot::api
