#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "aggregator/api/call.h"
#include "aggregator/api/messages/figures.h"
#include "aggregator/api/parameters.h"
#include "core/accounting/pods.h"

namespace allot::api {

/// An item of a list that can be sorted and paged.
struct Row {
  std::string key;  ///< It is unique, and gives the order if no other is asked for.
  int64_t pods = 0;
  ResourceSummary resources;
  WriteJson writeOtherMembers;
  /// The whole item as JSON, if it is at hand. `resources` then serves only to sort by.
  std::string_view text;
  bool holdsNothing = false;  ///< As a finished pod, which comes last by any figure.
};

/// The parameter `sort`.
struct SortOrder {
  enum class By { Key, Pods, Figure };

  By by = By::Key;
  std::string resource;
  std::optional<Amount> (*figure)(const Figures&) = nullptr;
  bool descending = false;
  /// One of the list's own columns. The list then puts each row's value of it at the front of the row's key.
  std::string column;
};
SortOrder parseSortOrder(std::string_view text, const std::vector<std::string>& ownColumns);

/// The parameter `continue`: the last row of the page before.
struct PageToken {
  std::optional<int64_t> value;  ///< What the row was sorted by, if that was known.
  std::string key;
};
PageToken parsePageToken(std::string_view text);

struct Paging : Request {
  explicit Paging(Parameters& parameters, const std::vector<std::string>& ownColumns = {});

  SortOrder order;
  std::optional<int64_t> limit = given.count("limit", 1, std::numeric_limits<int32_t>::max());
  std::optional<PageToken> after = given.parsed("continue", parsePageToken);
  std::optional<int64_t> offset = given.count("offset", 0, std::numeric_limits<int32_t>::max());
};

/// The parameter `search`: a part of a name, in any case.
class Search {
 public:
  explicit Search(std::string_view part = {}) : part_(lowercase(part)) {}
  bool isEmpty() const { return part_.empty(); }
  bool finds(std::string_view name) const { return part_.empty() || contains(lowercase(name), part_); }
  /// A part with a slash is looked for in NAMESPACE/NAME.
  bool finds(std::string_view ns, std::string_view name) const {
    return contains(part_, "/") ? finds(fmt::format("{}/{}", ns, name)) : finds(name);
  }

 private:
  std::string part_;
};

/// An item as JSON.
std::string itemText(const WriteJson& writeOtherMembers, const ResourceSummary& resources, FiguresOf kind);

/// The member `usedSource`.
void writeUsedSource(json::Writer& out, UsageSource source);

/// Answers with one page of `rows`. With `continue`, a page goes on from the last row of the one before, so rows that
/// come and go in between shift nothing.
http::Response answerPage(const Call& call, const Paging& paging, const std::vector<Row>& rows, FiguresOf kind,
                          Notices notices);

}  // namespace allot::api
