#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/model/kill.h"

struct sd_journal;

namespace allot::oom {

/// The kill that a message of systemd-oomd announces, without id and time.
std::optional<Kill> parseOomdMessage(std::string_view message);

/// systemd-oomd's kills with their reasons. It sends SIGKILL itself, so they are in none of the kernel's records.
class OomdJournal {
 public:
  /// Reads the journal files in `folder`, or with an empty one the system's, from `after` on.
  OomdJournal(const std::string& folder, Time after);

  std::vector<Kill> read();
  Time cursor() const { return cursor_; }

 private:
  std::unique_ptr<sd_journal, void (*)(sd_journal*)> journal_;
  Time cursor_;
};

}  // namespace allot::oom
