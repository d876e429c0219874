#pragma once

#include "aggregator/notify/settings.h"
#include "shared/program/flags.h"

namespace allot::aggregator {

/// It must outlive the parsing of `flags`.
class NotifyFlags {
 public:
  explicit NotifyFlags(Flags& flags);
  /// Throws on a bad value, and never shows a URL. `ownUrl` is for links, unless a flag gives another.
  notify::Settings settings(const std::string& ownUrl) const;

 private:
  notify::Settings settings_;
  std::vector<std::string> alertmanagers_, alertmanagerFiles_;
  std::string url_, urlFile_, format_ = "json";
};

}  // namespace allot::aggregator
