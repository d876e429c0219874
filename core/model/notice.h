#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/object.h"

namespace allot {

/// What a notice is about, for programs. notice_codes.h lists them.
struct NoticeCode {
  /// Whether a caller who may not see all nodes and pods gets the notice.
  enum class Visibility {
    Cluster,       ///< Such a caller doesn't.
    OwnNamespace,  ///< Only where its object is in the namespace that the caller asks about.
    Everyone,      ///< It is about the answer itself, and names nothing.
  };

  std::string_view name;
  Visibility visibility = Visibility::Cluster;

  bool operator==(const NoticeCode& other) const { return name == other.name; }
};

/// A warning that comes with an answer. Code looks at `code` and `about`. The texts are for people, and may change.
struct Notice {
  NoticeCode code;
  std::optional<ObjectRef> about;
  std::string text;
  std::string detail;  ///< A cause that limited callers must not see, such as a server's address.

  bool operator==(const Notice&) const = default;
  /// The text, followed by the detail where there is one.
  std::string fullText() const;
};
using Notices = std::vector<Notice>;

/// What a limited caller who asks about the namespace `ns` may see of `notices`. `ns` is empty for all namespaces.
Notices visibleToLimitedCaller(Notices notices, std::string_view ns);
/// The full text of each.
std::vector<std::string> textsOf(const Notices& notices);
/// Appends `notice`, unless it is there already.
void addOnce(Notices& notices, Notice notice);
/// `notice`, now about `object`, and with "KIND NAMESPACE/NAME: " in front of its text.
Notice attributedTo(const ObjectRef& object, Notice notice);

}  // namespace allot
