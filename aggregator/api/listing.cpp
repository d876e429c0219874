#include "aggregator/api/listing.h"

#include <algorithm>
#include <array>
#include <limits>

namespace allot::api {
namespace {

struct Order {
  std::string resource, figure;  ///< Both empty: by key.
  bool descending = false;
};

struct Place {
  std::optional<int64_t> value;
  std::string_view key;
};

Order parseOrder(std::string_view text) {
  Order order{.descending = text.starts_with('-')};
  text.remove_prefix(order.descending ? 1 : 0);
  if (text.empty() || text == "name") return order;
  if (text == "pods") return {"", "pods", order.descending};
  if (text == kCpu || text == kMemory) return {std::string(text), "used", !order.descending};  // As kubectl top.
  const size_t dot = text.rfind('.');
  const std::vector<std::string> figures{"capacity", "allocatable", "requested", "limits", "used", "peak", "free"};
  if (dot == std::string_view::npos || std::ranges::count(figures, text.substr(dot + 1)) == 0) {
    refuse("sort: {} must be name, pods or RESOURCE.FIGURE, with '-' in front for largest first; the figures are {}",
           quote(text), join(figures, ", "));
  }
  return {std::string(text.substr(0, dot)), std::string(text.substr(dot + 1)), order.descending};
}

std::optional<int64_t> valueOf(const Row& row, const Order& order) {
  if (order.figure == "pods") return row.pods;
  const Figures* f = lookup(row.resources, order.resource);
  if (f == nullptr) return std::nullopt;
  const std::array<std::pair<std::string_view, std::optional<Amount>>, 7> figures{{{"capacity", f->capacity},
                                                                                   {"allocatable", f->allocatable},
                                                                                   {"requested", f->requested},
                                                                                   {"limits", f->limits},
                                                                                   {"used", f->used},
                                                                                   {"peak", f->peak},
                                                                                   {"free", f->free()}}};
  for (const auto& [name, amount] : figures) {
    if (name == order.figure && amount) return amount->value;
  }
  return std::nullopt;
}

/// What is unknown comes last either way.
bool comesBefore(const Place& a, const Place& b, const Order& order) {
  if (a.value.has_value() != b.value.has_value()) return a.value.has_value();
  if (a.value != b.value) return order.descending ? a.value > b.value : a.value < b.value;
  return order.descending && order.figure.empty() ? a.key > b.key : a.key < b.key;
}

/// "VALUE~KEY", with nothing before the '~' where the value is unknown.
Place parseToken(std::string_view token) {
  const size_t mark = token.find('~');
  const auto value = parseInteger(token.substr(0, mark));
  if (mark == std::string_view::npos || (mark > 0 && !value))
    refuse("continue: {} is not a token from an earlier page", quote(token));
  return {value, token.substr(mark + 1)};
}

}  // namespace

void writeResources(json::Writer& out, const ResourceSummary& ledger, Detail detail,
                    const std::function<void(const std::string&)>& more) {
  out.key("resources").object([&] {
    for (const auto& entry : ledger) {
      const Figures& figures = entry.second;
      out.key(entry.first).object([&] {
        if (detail == Detail::Supply) {
          out.field("capacity", figures.capacity);
          out.field("allocatable", figures.allocatable);
          out.field("free", figures.free());
          out.field("overcommit", figures.overcommit());
          out.field("overcommitOfAllocatable", figures.overcommitOfAllocatable());
        }
        out.field("requested", figures.requested);
        out.field("limits", figures.limits);
        out.field("unbounded", figures.unbounded);
        out.field("used", figures.used);
        out.field("peak", figures.peak);
        if (more) more(entry.first);
      });
    }
  });
}

void writeSource(json::Writer& out, UsageSource source) {
  out.fieldOrNull("usedSource", source == UsageSource::Agent        ? "agent"
                                : source == UsageSource::MetricsApi ? "metrics.k8s.io"
                                                                    : "");
}

http::Response listing(const Call& call, const std::vector<Row>& rows, Detail detail, const Notices& warnings) {
  const Order order = parseOrder(call.text("sort"));
  const auto limit =
      static_cast<size_t>(call.count("limit", 1, std::numeric_limits<int32_t>::max()).value_or(rows.size()));
  const std::string token = call.text("continue");
  const auto after = token.empty() ? std::nullopt : std::optional(parseToken(token));

  std::vector<std::pair<Place, const Row*>> page;
  for (const Row& row : rows) {
    const Place place{valueOf(row, order), row.key};
    if (!after || comesBefore(*after, place, order)) page.emplace_back(place, &row);
  }
  std::ranges::sort(page, [&](const auto& a, const auto& b) { return comesBefore(a.first, b.first, order); });
  std::string next;
  if (page.size() > limit) {
    page.resize(limit);
    const Place& last = page.back().first;
    next = fmt::format("{}~{}", last.value ? std::to_string(*last.value) : "", last.key);
  }
  const auto items = [&](json::Writer& out) {
    for (const auto& entry : page) {
      out.object([&] {
        entry.second->writeOthers(out);
        writeResources(out, entry.second->resources, detail);
      });
    }
  };
  return answer(items, warnings, [&](json::Writer& out) {
    if (!next.empty()) out.field("continue", next);
  });
}

}  // namespace allot::api
