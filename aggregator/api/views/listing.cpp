#include "aggregator/api/views/listing.h"

#include <algorithm>

namespace allot::api {
namespace {

struct NamedFigure {
  std::string_view name;
  std::optional<Amount> (*of)(const Figures&);
};

std::optional<Amount> usedOf(const Figures& figures) { return figures.used; }

constexpr NamedFigure kFigures[] = {
    {"capacity", [](const Figures& figures) { return figures.capacity; }},
    {"allocatable", [](const Figures& figures) { return figures.allocatable; }},
    {"requested", [](const Figures& figures) { return figures.requested; }},
    {"limits", [](const Figures& figures) { return figures.limits; }},
    {"used", usedOf},
    {"peak", [](const Figures& figures) { return figures.peak; }},
    {"free", [](const Figures& figures) { return figures.free(); }},
};

/// What decides a row's position.
struct SortKey {
  std::optional<int64_t> value;
  std::string_view key;
};

struct SortedRow {
  SortKey sortKey;
  const Row* row;
};

std::optional<int64_t> sortValueOf(const Row& row, const SortOrder& order) {
  if (order.by == SortOrder::By::Key) return std::nullopt;
  if (order.by == SortOrder::By::Pods) return row.pods;
  const Figures* figures = lookup(row.resources, order.resource);
  if (figures == nullptr || row.holdsNothing) return std::nullopt;
  const std::optional<Amount> amount = order.figure(*figures);
  if (!amount) return std::nullopt;
  return amount->value;
}

/// An unknown value comes last in either direction. Equal values are in ascending order of key.
bool comesBefore(const SortKey& a, const SortKey& b, const SortOrder& order) {
  if (a.value.has_value() != b.value.has_value()) return a.value.has_value();
  if (a.value != b.value) return order.descending ? a.value > b.value : a.value < b.value;
  return order.descending && order.by == SortOrder::By::Key ? a.key > b.key : a.key < b.key;
}

std::vector<SortedRow> sortedRowsAfterToken(const std::vector<Row>& rows, const Paging& paging) {
  std::vector<SortedRow> sorted;
  for (const Row& row : rows) {
    const SortKey sortKey{sortValueOf(row, paging.order), row.key};
    if (paging.after && !comesBefore({paging.after->value, paging.after->key}, sortKey, paging.order)) continue;
    sorted.push_back({sortKey, &row});
  }
  const auto inOrder = [&](const SortedRow& a, const SortedRow& b) {
    return comesBefore(a.sortKey, b.sortKey, paging.order);
  };
  if (!std::ranges::is_sorted(sorted, inOrder)) std::ranges::sort(sorted, inOrder);
  return sorted;
}

/// VALUE~KEY, with nothing before the '~' if the value is unknown.
std::string formatPageToken(const SortKey& last) {
  return fmt::format("{}~{}", last.value ? std::to_string(*last.value) : "", last.key);
}

}  // namespace

SortOrder parseSortOrder(std::string_view text, const std::vector<std::string>& ownColumns) {
  const bool reversed = text.starts_with('-');
  if (reversed) text.remove_prefix(1);
  if (text.empty() || text == "name") return {.by = SortOrder::By::Key, .descending = reversed};
  if (std::ranges::count(ownColumns, text) > 0) return {.descending = reversed, .column = std::string(text)};
  if (text == "pods") return {.by = SortOrder::By::Pods, .descending = reversed};
  // As in `kubectl top`, a resource alone puts its largest user first.
  if (text == kCpu || text == kMemory) return {SortOrder::By::Figure, std::string(text), usedOf, !reversed};

  const size_t dot = text.rfind('.');
  std::vector<std::string> names;
  for (const NamedFigure& figure : kFigures) {
    if (dot != std::string_view::npos && text.substr(dot + 1) == figure.name) {
      return {SortOrder::By::Figure, std::string(text.substr(0, dot)), figure.of, reversed};
    }
    names.emplace_back(figure.name);
  }
  std::vector<std::string> columns{"name", "pods"};
  columns.insert(columns.end(), ownColumns.begin(), ownColumns.end());
  refuse("{} must be {} or RESOURCE.FIGURE, with '-' in front for largest first; the figures are {}", quote(text),
         join(columns, ", "), join(names, ", "));
}

Paging::Paging(Parameters& parameters, const std::vector<std::string>& ownColumns)
    : Request(parameters),
      order(given.parsed("sort", [&](const std::string& text) { return parseSortOrder(text, ownColumns); })
                .value_or(SortOrder())) {}

PageToken parsePageToken(std::string_view text) {
  const size_t mark = text.find('~');
  if (mark == std::string_view::npos) refuseToken(text);
  const std::optional<int64_t> value = parseInteger(text.substr(0, mark));
  if (mark > 0 && !value) refuseToken(text);
  return {value, std::string(text.substr(mark + 1))};
}

std::string itemText(const WriteJson& writeOtherMembers, const ResourceSummary& resources, FiguresOf kind) {
  return json::objectText([&](json::Writer& out) {
    writeOtherMembers(out);
    writeResources(out.key("resources"), resources, kind);
  });
}

void writeUsedSource(json::Writer& out, UsageSource source) {
  out.key("usedSource");
  if (source == UsageSource::Agent) {
    out.value("agent");
  } else if (source == UsageSource::MetricsApi) {
    out.value("metrics.k8s.io");
  } else {
    out.null();
  }
}

http::Response answerPage(const Call& call, const Paging& paging, const std::vector<Row>& rows, FiguresOf kind,
                          Notices notices) {
  std::vector<SortedRow> page = sortedRowsAfterToken(rows, paging);
  page.erase(page.begin(), std::ranges::next(page.begin(), paging.offset.value_or(0), page.end()));
  std::string nextToken;
  if (paging.limit && std::ssize(page) > *paging.limit) {
    page.resize(static_cast<size_t>(*paging.limit));
    nextToken = formatPageToken(page.back().sortKey);
  }
  const auto appendItem = [&](size_t position, std::string& text) {
    const Row& row = *page[position].row;
    if (row.text.empty()) {
      text += itemText(row.writeOtherMembers, row.resources, kind);
    } else {
      text += row.text;
    }
  };
  return call.longAnswer(page.size(), appendItem, std::move(notices), [&](json::Writer& out) {
    if (!nextToken.empty()) out.field("continue", nextToken);
    if (paging.offset) out.field("total", std::ssize(rows));
  });
}

}  // namespace allot::api
