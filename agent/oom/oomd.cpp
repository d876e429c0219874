#include "agent/oom/oomd.h"

#include <systemd/sd-journal.h>

#include <algorithm>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::oom {

std::optional<Kill> parseOomdMessage(std::string_view message) {
  // The entry has no field for the cgroup, nor a MESSAGE_ID. A systemd that has hooks before a kill says "Marked".
  const bool isMarked = message.starts_with("Marked /");
  const std::string_view beforeReason = isMarked ? " for killing due to " : " due to ";
  if (!(isMarked || message.starts_with("Killed /")) || !contains(message, beforeReason)) return std::nullopt;
  Kill kill{.kind = KillKind::SystemdOomd,
            .cgroup = std::string(*between(message, " ", beforeReason)),
            .scope = KillScope::Node,
            .sources = {"journal"},
            .message = std::string(message)};
  if (const auto watched = between(message, "memory pressure for ", " being "); watched && *watched != "/") {
    kill.limitCgroup = *watched;
    kill.scope = kill.limitCgroup == kill.cgroup ? KillScope::Own : KillScope::Parent;
  }
  return kill;
}

OomdJournal::OomdJournal(const std::string& folder, Time after) : journal_(nullptr, sd_journal_close), cursor_(after) {
  sd_journal* opened = nullptr;
  const int result = folder.empty() ? sd_journal_open(&opened, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM)
                                    : sd_journal_open_directory(&opened, folder.c_str(), 0);
  if (result < 0 && !folder.empty()) refuse("--journal-dir: {}: {}", folder, std::generic_category().message(-result));
  if (result < 0) return;
  journal_.reset(opened);
  sd_journal_get_fd(opened);  // From here on it notices new files.
  // journald sets this field itself, so no other process can pass for systemd-oomd.
  sd_journal_add_match(opened, "_SYSTEMD_UNIT=systemd-oomd.service", 0);
  sd_journal_seek_realtime_usec(opened, std::chrono::microseconds((after + 1ms).time_since_epoch()).count());
}

std::vector<Kill> OomdJournal::read() {
  std::vector<Kill> kills;
  if (!journal_) return kills;
  sd_journal_process(journal_.get());
  while (sd_journal_next(journal_.get()) > 0) {
    const void* data = nullptr;
    size_t size = 0;
    uint64_t micros = 0;
    if (sd_journal_get_realtime_usec(journal_.get(), &micros) < 0) continue;
    if (sd_journal_get_data(journal_.get(), "MESSAGE", &data, &size) < 0) continue;
    const std::string_view field(static_cast<const char*>(data), size);
    auto kill = parseOomdMessage(field.substr(field.find('=') + 1));
    if (!kill) continue;
    kill->id = fmt::format("oomd-{}", micros);
    kill->time = Time(Duration(micros / 1000));
    cursor_ = std::max(cursor_, kill->time);
    kills.push_back(std::move(*kill));
  }
  return kills;
}

}  // namespace allot::oom
