#include "agent/oom/bookmark.h"

#include "shared/base/error.h"
#include "shared/base/log.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::oom {

static void write(json::Writer& out, const CounterMark& mark) {
  out.object([&] {
    out.field("inode", static_cast<int64_t>(mark.inode));
    out.field("kills", mark.seen.kills);
    out.field("groupKills", mark.seen.groupKills);
    out.field("limitHits", mark.seen.limitHits);
  });
}

std::optional<Bookmark> loadBookmark(const std::string& path) {
  const auto text = tryReadFile(path);
  if (!text) return std::nullopt;
  try {
    json::Parser parser;
    const json::Value root = parser.parse(*text);
    Bookmark bookmark{.boot = root["boot"].string(), .journal = *root["journal"].required().time()};
    if (root["log"]) bookmark.log = Uptime(*root["log"].integer());
    if (root["hostPrefix"]) bookmark.hostPrefix = root["hostPrefix"].string();
    for (const auto& entry : root["counters"].members()) {
      const auto number = [&](std::string_view key) { return *entry.second[key].required().integer(); };
      bookmark.counters[std::string(entry.first)] = {static_cast<unsigned long>(number("inode")),
                                                     {number("kills"), number("groupKills"), number("limitHits")}};
    }
    return bookmark;
  } catch (const Error& error) {
    log::warning("{}: {}; OOM kills from before this start are not reported", path, error.what());
    return std::nullopt;
  }
}

void saveBookmark(const std::string& path, const Bookmark& bookmark) {
  const auto members = [&](json::Writer& out) {
    out.field("boot", bookmark.boot);
    if (bookmark.log) out.field("log", bookmark.log->count());
    out.field("journal", bookmark.journal);
    out.field("hostPrefix", bookmark.hostPrefix);
    out.field("counters", bookmark.counters);
  };
  replaceFile(path, json::objectText(members), Durability::Synced);
}

}  // namespace allot::oom
