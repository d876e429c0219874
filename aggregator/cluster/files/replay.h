#pragma once

#include "aggregator/cluster/files/collection.h"

namespace allot {

/// Makes a snapshot of a past moment from the objects that history kept, with the decoders that read them then.
class Replay {
 public:
  explicit Replay(Origin origin) : caches_(origin), origin_(origin) {}

  /// An object that can't be decoded becomes a notice.
  void add(std::string_view source, std::string_view kind, std::string_view text);
  Snapshot finish();

 private:
  void addObject(std::string_view source, std::string_view kind, const json::Value& object);

  Caches caches_;
  const Origin origin_;
  json::Parser parser_;
  std::optional<Collection> files_;
  ByName<NodePtr> nodes_;
  ByName<PodPtr> pods_;
};

}  // namespace allot
