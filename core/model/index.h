#pragma once

#include <iterator>
#include <optional>
#include <span>
#include <vector>

#include "core/model/gaps.h"
#include "core/model/object.h"
#include "shared/base/text.h"

namespace allot {

/// The objects of one kind at one moment. Snapshots share it for as long as none of them changes.
struct KindSnapshot {
  std::string kind;
  Health health;
  std::vector<ObjectPtr> objects;  ///< The usable ones, in order of NAMESPACE/NAME.
  std::vector<ObjectPtr> invalid;  ///< Those that have an `error`, in the same order.

  /// Appends an object to whichever of the two lists it belongs in.
  void add(const ObjectPtr& object) { (object->error.empty() ? objects : invalid).push_back(object); }
  std::span<const ObjectPtr> inNamespace(std::string_view ns) const;
  /// A usable object, or null.
  const ObjectPtr* find(std::string_view ns, std::string_view name) const;
  /// An object, whether it is usable or not. Null where there is none.
  ObjectPtr findAny(std::string_view ns, std::string_view name) const;
};
using KindSnapshotPtr = std::shared_ptr<const KindSnapshot>;

/// A run of objects of one kind. It is a view, and valid for as long as its snapshot.
template <class Kind>
class Objects {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using pointer = const Kind*;
    using reference = const Kind&;
    using value_type = Kind;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(const ObjectPtr* at) : at_(at) {}
    const Kind& operator*() const { return static_cast<const Kind&>(**at_); }
    Iterator& operator++() {
      ++at_;
      return *this;
    }
    Iterator operator++(int) { return Iterator(at_++); }
    bool operator==(const Iterator&) const = default;

   private:
    const ObjectPtr* at_ = nullptr;
  };

  explicit Objects(std::span<const ObjectPtr> objects) : objects_(objects) {}
  Iterator begin() const { return Iterator(objects_.data()); }
  Iterator end() const { return Iterator(objects_.data() + objects_.size()); }
  size_t size() const { return objects_.size(); }
  bool empty() const { return objects_.empty(); }

 private:
  std::span<const ObjectPtr> objects_;
};

/// All usable objects of one kind, in order of NAMESPACE/NAME. It is a view, and valid for as long as its snapshot.
template <class Kind>
class Index : public Objects<Kind> {
 public:
  Objects<Kind> inNamespace(std::string_view ns) const { return Objects<Kind>(kind_->inNamespace(ns)); }
  /// Null where there is none. `ns` is empty for a kind that is not namespaced.
  const Kind* find(std::string_view ns, std::string_view name) const {
    const ObjectPtr* found = kind_->find(ns, name);
    return found == nullptr ? nullptr : static_cast<const Kind*>(found->get());
  }
  /// As `find`, for a caller that keeps the object for longer than the snapshot.
  std::shared_ptr<const Kind> share(std::string_view ns, std::string_view name) const {
    const ObjectPtr* found = kind_->find(ns, name);
    return found == nullptr ? nullptr : std::static_pointer_cast<const Kind>(*found);
  }
  /// The objects of this kind whose spec can't be used. Each has its `error`.
  const std::vector<ObjectPtr>& invalid() const { return kind_->invalid; }

 private:
  template <class>
  friend class Known;
  explicit Index(const KindSnapshot& kind) : Objects<Kind>(kind.objects), kind_(&kind) {}

  const KindSnapshot* kind_;
};

/// An object that another one refers to by name. With neither member set, Allot can't tell whether it exists.
template <class Kind>
struct Referred {
  const Kind* object = nullptr;
  bool missing = false;  ///< It is certain not to exist.
};

/// What a snapshot knows of one kind. To get at the objects, a caller must choose what to do if some are missing.
template <class Kind>
class [[nodiscard]] Known {
 public:
  explicit Known(const KindSnapshot& kind) : kind_(&kind) {}

  const Health& health() const { return kind_->health; }
  /// For code that acts on the cluster: it gets nothing unless the kind is complete.
  std::optional<Index<Kind>> ifComplete() const {
    if (!health().complete()) return std::nullopt;
    return Index<Kind>(*kind_);
  }
  /// For an answer that a missing object could change: an incomplete kind is noted in `gaps`.
  Index<Kind> notingGap(Gaps& gaps) const {
    gaps.note(kind_->kind, health());
    return Index<Kind>(*kind_);
  }
  /// For an object without which a pod can't run. An incomplete kind is noted in `gaps`, and so is one that was not
  /// given.
  Referred<Kind> referredTo(std::string_view ns, std::string_view name, Gaps& gaps) const {
    if (const Kind* found = notingGap(gaps).find(ns, name)) return {found};
    if (health().state == Health::State::NotGiven) gaps.noteNotGiven(Kind::kKind);
    return {.missing = health().complete() && health().state != Health::State::NotGiven};
  }
  /// For code that only reports on the objects that it sees, and concludes nothing from one's absence.
  Index<Kind> seenSoFar() const { return Index<Kind>(*kind_); }

 private:
  const KindSnapshot* kind_;
};

}  // namespace allot
