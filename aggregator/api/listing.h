#pragma once

#include "aggregator/api/call.h"
#include "core/accounting/pods.h"

namespace allot::api {

/// An item of a view.
struct Row {
  std::string key;  ///< Unique, and the order where no other is asked for.
  int64_t pods = 0;
  ResourceSummary resources;
  std::function<void(json::Writer&)> writeOthers;
};

/// The parameter `search`: a part of a name, in any case.
class Search {
 public:
  explicit Search(const Call& call) : part_(lowercase(call.text("search"))) {}
  bool finds(std::string_view name) const { return part_.empty() || contains(lowercase(name), part_); }

 private:
  std::string part_;
};

enum class Detail { Demand, Supply };
/// `more` adds members to each resource.
void writeResources(json::Writer& out, const ResourceSummary& ledger, Detail detail,
                    const std::function<void(const std::string&)>& more = {});
void writeSource(json::Writer& out, UsageSource source);

/// Sorts and pages by `sort`, `limit` and `continue`. A page goes on from the last row of the one before, not from a
/// count, so rows that come and go in between shift nothing.
http::Response listing(const Call& call, const std::vector<Row>& rows, Detail detail, const Notices& warnings);

}  // namespace allot::api
