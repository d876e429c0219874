#pragma once

#include <set>
#include <variant>

#include "aggregator/cluster/files/collection.h"
#include "aggregator/cluster/files/health_records.h"

namespace allot {

/// Makes a snapshot of a past moment from the objects that history kept, with the decoders that read them then.
class Replay {
 public:
  struct LeftOut {
    std::string description;
    std::shared_ptr<const Notice> notice;  ///< A pointer, so that it doesn't make every `Decoded` large.
  };
  struct FromFile {
    std::shared_ptr<Manifest> manifest;
  };
  struct FromSource {
    std::string source, kind;
    ObjectPtr object;
  };
  using Decoded = std::variant<LeftOut, ListHealthRecord, FromFile, FromSource, PodPtr, NodePtr>;

  explicit Replay(Origin origin) : caches_(origin), origin_(origin) {}

  /// This is most of the work, and any thread may do it. An object that can't be decoded becomes a notice.
  static Decoded decode(std::string_view source, std::string_view kind, const json::Value& object);
  /// Whether a copy can go into another replay. An object from a file is used up, since admission changes it.
  static bool canBeAddedAgain(const Decoded& decoded) { return !std::holds_alternative<FromFile>(decoded); }
  void add(Decoded decoded);
  Snapshot finish();

 private:
  void put(const LeftOut& leftOut);
  void put(ListHealthRecord record);
  void put(const FromFile& fromFile);
  void put(const FromSource& fromSource);
  void put(const PodPtr& pod);
  void put(const NodePtr& node);
  /// Sets the health of the kinds of which history has no record.
  void assumeUnrecordedHealth();

  Caches caches_;
  const Origin origin_;
  std::optional<Collection> files_;
  ByName<NodePtr> nodes_;
  ByName<PodPtr> pods_;
  std::set<std::string, std::less<>> kindsWithHealth_;
};

}  // namespace allot
