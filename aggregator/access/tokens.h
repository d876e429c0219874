#pragma once

#include <mutex>
#include <optional>

#include "aggregator/api/caller.h"
#include "shared/base/text.h"
#include "shared/base/watched_file.h"

namespace allot::access {

/// The SHA-256 of a token. Tokens are looked up by it, so that the time of a comparison tells nothing.
std::string digestOf(std::string_view token);

/// The callers of lines of `ROLE NAME TOKEN`, by digest. An error names the line, and never shows what is on it.
ByName<api::Caller> parseTokens(std::string text);

/// The tokens that the operator has handed out. Their files are read again as they change. Thread-safe.
class Tokens {
 public:
  struct Sources {
    std::string token, tokenFile;  ///< Either is one administrator's.
    std::string listFile;
    bool any() const { return !token.empty() || !tokenFile.empty() || !listFile.empty(); }
  };

  /// Throws where a file can't be used. One that goes bad later keeps its last good content.
  explicit Tokens(const Sources& sources);
  std::optional<api::Caller> find(const std::string& digest);

 private:
  void readList();

  std::mutex mutex_;
  WatchedFile singleFile_, listFile_;
  std::string single_;
  ByName<api::Caller> listed_;
};

}  // namespace allot::access
