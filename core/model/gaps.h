#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/model/notice.h"
#include "shared/base/text.h"

namespace allot {

/// How much is known of one kind.
struct Health {
  /// From best to worst. A kind that has several sources is as healthy as the worst of them.
  enum class State {
    NotGiven,   ///< No source offers the kind, as when the files hold none.
    NotServed,  ///< The cluster has no such kind, because its CRD is not installed.
    Listed,
    Pending,  ///< Its first list has not come yet.
    Failed,   ///< Its list or its watch fails. The objects are those that were last seen, if any.
  };

  State state = State::NotGiven;
  std::string why;  ///< Of a failure.

  bool operator==(const Health&) const = default;
  /// Whether an object that is not among those known can be taken not to exist.
  bool complete() const { return state < State::Pending; }
};

enum class Verdict { Yes, No, Unknown };
std::string_view nameOf(Verdict verdict);

/// Collects what an answer depends on although Allot could not read it or doesn't model it.
///
/// Code that meets such a thing notes it here, and goes on as if it were in the pod's favour. A no is then still
/// certain, and a yes becomes unknown. It notes only what could change this answer, so that unknown stays rare.
class Gaps {
 public:
  /// The answer has read this kind. That is a gap if the kind is incomplete.
  void note(std::string_view kind, const Health& health);
  /// The answer depends on something that Allot can't work out.
  void note(Notice notice);
  /// A gap that has been noted could also turn a no into a yes.
  void doubtNo() { doubtsNo_ = true; }
  /// Takes from the notices of a snapshot or a manifest those that are gaps for this answer. Call it last.
  void noteInput(const Notices& notices);
  void merge(const Gaps& other);

  /// A warning that comes with the answer, and leaves its verdict as it is.
  void warn(Notice notice);
  /// Warns that the files hold no object of a kind that a pod refers to. Such a kind is no constraint.
  void noteNotGiven(std::string_view kind);

  /// Whether there is no gap. There may be warnings.
  bool empty() const { return incomplete_.empty() && unknowns_.empty(); }
  bool lacks(std::string_view kind) const { return incomplete_.contains(kind); }
  /// `fits` is what the simulation has found.
  Verdict verdict(bool fits) const;
  /// One notice for each gap.
  Notices unknowns() const;
  /// Adds the gaps and the warnings, unless `notices` has them already.
  void addTo(Notices& notices) const;

 private:
  std::set<std::string, std::less<>> read_;
  ByName<Health> incomplete_;
  Notices unknowns_;
  Notices warnings_;
  bool doubtsNo_ = false;
};

}  // namespace allot
