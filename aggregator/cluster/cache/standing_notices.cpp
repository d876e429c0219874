#include "aggregator/cluster/cache/standing_notices.h"

#include <fmt/core.h>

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
  for (const auto& entry : notices_) {
    if (notices.size() >= kMaxNotices) break;
    notices.push_back(entry.second);
    --left;
  }
  if (left > 0) notices.push_back({notice::kMoreNotices, std::nullopt, fmt::format("and {} more", left)});
}

}  // namespace allot
