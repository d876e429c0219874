#pragma once

#include <deque>
#include <unordered_map>

#include "aggregator/cluster/files/specs.h"
#include "aggregator/store/records/specs.h"
#include "core/model/snapshot.h"

namespace allot {

/// Stores each object when it changes.
class SpecRecorder : public SpecSink {
 public:
  /// Ends what an earlier run stored from a source that `origin` doesn't have.
  SpecRecorder(history::Database& db, Origin origin);

  void listBegan(std::string_view source) override;
  void listEnded(std::string_view source) override;
  void note(std::string_view source, Spec spec) override;
  void gone(std::string_view source, const std::string& key) override;

  /// Notes the policies, domains, schedules and extended resources that are kept in the history file itself.
  void noteStored(const Snapshot& snapshot);
  /// Writes what has been noted. Where that fails it is kept, but only the last change of each object.
  void flush();
  /// The number of changes that are not yet written.
  size_t waiting();

 private:
  struct Change {
    history::OpenSpec spec;
    std::string kind, text;  ///< Empty where it is gone.
    Time time;
    bool replaces = false;  ///< It ends the version before it.
  };
  struct Known {
    int64_t digest = 0;
    bool listed = false;
  };
  void flushIfLong();
  /// The caller holds `mutex_`.
  void keepOnlyLastChanges();

  history::Database& db_;
  bool first_ = false;  ///< Nothing was ever stored before this run.
  std::mutex mutex_, flushing_, storing_;
  std::optional<std::pair<decltype(Snapshot::kinds), std::string>> stored_;  ///< What `noteStored` saw last.
  ByName<std::unordered_map<int64_t, Known>> known_;
  std::deque<Change> waiting_;
  bool failing_ = false;
};

}  // namespace allot
