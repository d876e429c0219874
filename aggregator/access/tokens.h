#pragma once

#include <mutex>
#include <optional>

#include "aggregator/api/caller.h"
#include "shared/base/text.h"
#include "shared/base/watched_file.h"

namespace allot::access {

/// The SHA-256 of a token. Tokens are looked up by it, so that the time of a comparison tells nothing.
std::string digestOf(std::string_view token);

/// Reads lines of `ROLE NAME TOKEN` into callers by their token's digest. An error names the line, but never shows it.
ByName<api::Caller> parseTokens(std::string text);

/// The tokens that the operator has handed out. Their files are read again as they change. Thread-safe.
class Tokens {
 public:
  struct Sources {
    std::string token, tokenFile;  ///< Either of these gives the token of one administrator.
    std::string listFile;
    bool any() const { return !token.empty() || !tokenFile.empty() || !listFile.empty(); }
  };

  /// Throws if a file can't be used. If a file goes bad later, its last good content stays in force.
  explicit Tokens(const Sources& sources);
  std::optional<api::Caller> find(const std::string& digest);

 private:
  void readList();

  std::mutex mutex_;
  WatchedFile adminFile_, listFile_;
  std::string adminDigest_;
  ByName<api::Caller> listed_;
};

}  // namespace allot::access
