#pragma once

#include "aggregator/cluster/files/collection.h"

namespace allot {

/// Makes a snapshot of the objects that a SpecSink was told of, by the same decoders that read them then.
class Replay {
 public:
  explicit Replay(Origin origin) : state_(origin) {}

  /// One that can't be read becomes a warning.
  void add(std::string_view source, std::string_view kind, std::string_view text);
  Snapshot finish();

 private:
  void addObject(std::string_view source, std::string_view kind, const json::Value& object);

  State state_;
  json::Parser parser_;
  std::optional<Collection> files_;
  ByName<NodePtr> nodes_;
  ByName<PodPtr> pods_;
  ByName<std::shared_ptr<const Registration>> registrations_;
  std::vector<Registration> stored_;
  ByName<ByName<RulePtr>> rules_;
};

}  // namespace allot
