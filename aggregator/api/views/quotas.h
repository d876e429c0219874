#pragma once

#include <set>

#include "core/admission/quota.h"
#include "shared/json/writer.h"

namespace allot::api {

/// The member `quotas` of the namespaces in an answer.
class QuotaView {
 public:
  /// For a caller who may not see quotas.
  QuotaView() = default;
  /// `onlyNamespace` is empty for all. `snapshot` must outlive it. Adds to `notices` what could not be read.
  QuotaView(const Snapshot& snapshot, std::string_view onlyNamespace, Notices& notices);

  /// Those that have a quota.
  std::set<std::string> namespaces() const;
  /// A list, or null where the caller may not see quotas or they could not be read.
  void write(json::Writer& out, std::string_view ns) const;

 private:
  const Snapshot* snapshot_ = nullptr;
  ByName<std::vector<QuotaUse>> uses_;  ///< By namespace.
};

}  // namespace allot::api
