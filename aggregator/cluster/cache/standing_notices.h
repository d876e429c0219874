#pragma once

#include <mutex>

#include "core/model/notice.h"
#include "shared/base/text.h"

namespace allot {

/// The notices that every answer carries for as long as their cause lasts, such as a full disk. Thread-safe.
class StandingNotices {
 public:
  /// Replaces any notice under `key`.
  void set(const std::string& key, Notice notice);
  void clear(const std::string& key);
  /// Appends them in order of key. Past a hundred notices in all, a last one counts the rest.
  void addTo(Notices& notices);

 private:
  std::mutex mutex_;
  ByName<Notice> notices_;
};

}  // namespace allot
