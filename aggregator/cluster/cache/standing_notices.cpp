#include "aggregator/cluster/cache/standing_notices.h"

#include <fmt/core.h>

#include <set>

#include "core/model/notice_codes.h"

namespace allot {

void StandingNotices::set(const std::string& key, Notice notice) {
  const std::lock_guard lock(mutex_);
  notices_.insert_or_assign(key, std::move(notice));
}

void StandingNotices::clear(const std::string& key) {
  const std::lock_guard lock(mutex_);
  notices_.erase(key);
}

void StandingNotices::addTo(Notices& notices) {
  constexpr size_t kMaxNotices = 100;
  const std::lock_guard lock(mutex_);
  size_t left = notices_.size();
  // One notice of each code and kind always stays, because it may be what makes an answer unknown.
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const auto& [key, notice] : notices_) {
    const bool isFirst =
        seen.emplace(notice.code.name, notice.about ? std::string_view(notice.about->kind) : "").second;
    if (notices.size() >= kMaxNotices && !isFirst) continue;
    notices.push_back(notice);
    --left;
  }
  if (left > 0) notices.push_back({notice::kMoreNotices, std::nullopt, fmt::format("and {} more", left)});
}

}  // namespace allot
