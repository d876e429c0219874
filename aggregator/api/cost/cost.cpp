#include "aggregator/api/cost/routes.h"
#include "aggregator/api/cost/stored_objects.h"
#include "aggregator/api/question_files.h"
#include "aggregator/api/service.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/specs.h"
#include "core/cost/past.h"
#include "core/cost/present.h"
#include "core/model/notice_codes.h"
#include "shared/model/names.h"

namespace allot::api {
namespace {

/// The values of a parameter that may be repeated, and may have commas.
std::vector<std::string> listedIn(const std::vector<std::string>& values) {
  std::vector<std::string> parts;
  for (const std::string& value : values) {
    for (const std::string_view part : split(value, ',')) parts.emplace_back(trim(part));
  }
  return parts;
}

CostKey parseCostKey(const std::string& text) {
  using By = CostKey::By;
  static const ByName<By> kPlain{
      {"namespace", By::Namespace}, {"workload", By::Workload}, {"pod", By::Pod}, {"node", By::Node}};
  static const ByName<By> kOfLabels{{"label", By::Label}, {"namespace-label", By::NamespaceLabel}};
  if (const By* by = lookup(kPlain, text)) return {*by};
  const size_t colon = text.find(':');
  const By* by = colon == std::string::npos ? nullptr : lookup(kOfLabels, text.substr(0, colon));
  if (by == nullptr || !isLabelKey(text.substr(colon + 1)))
    refuse("groupBy: {} must be namespace, workload, pod, node, label:KEY or namespace-label:KEY", quote(text));
  return {*by, text.substr(colon + 1)};
}

struct CostRequest : Request {
  using Request::Request;
  std::vector<std::string> groupBy = listedIn(given.texts("groupBy"));
  std::string ns = given.text("namespace");
  Selector selector = given.selector();
  bool shareIdle = given.flag("shareIdle");
  std::vector<std::string> share = listedIn(given.texts("share"));
  std::optional<Time> from = given.time("from");
  std::optional<Time> until = given.time("until");
  std::optional<Time> at = given.at();

  std::vector<std::string> keys() const { return groupBy.empty() ? std::vector<std::string>{"namespace"} : groupBy; }
};

CostQuestion costQuestionOf(const CostRequest& request) {
  CostQuestion question{
      {}, request.ns, request.selector, request.shareIdle, {request.share.begin(), request.share.end()}};
  for (const std::string& key : request.keys()) question.keys.push_back(parseCostKey(key));
  for (const std::string& ns : request.share) {
    if (!isDnsSubdomain(ns)) refuse("share: {} is not the name of a namespace", quote(ns));
  }
  return question;
}

std::string nameOfItem(const CostItem& item) {
  if (item.kind == CostItem::Kind::Idle) return "(idle)";
  if (item.kind == CostItem::Kind::OtherPods) return "(other)";
  std::vector<std::string> parts;
  for (const std::optional<std::string>& value : item.values) parts.push_back(value.value_or("(none)"));
  return join(parts, "/");
}

struct CostAnswer {
  CostReport report;
  bool hasPrices = false;
  std::optional<std::pair<Time, Time>> range;
};

CostAnswer presentCost(const Call& call, const CostRequest& request, const QuestionFiles& files) {
  if (request.until) refuse("until: needs from");
  Snapshot snapshot = call.snapshot(request.at, {.parts = history::UsageScope::Parts::Pods});
  files.applyTo(snapshot);
  Gaps gaps;
  const Prices prices = pricesOf(snapshot, gaps);
  CostAnswer answer{costPerHour(snapshot, prices, costQuestionOf(request)), !prices.empty()};
  Notices& notices = answer.report.notices;
  notices.insert(notices.begin(), snapshot.notices.begin(), snapshot.notices.end());
  gaps.addTo(notices);
  return answer;
}

CostAnswer pastCost(const Call& call, const CostRequest& request, const QuestionFiles& files) {
  const auto slot = call.service.takeSlot();
  const Time until = std::min(request.until.value_or(Time::max()), request.at.value_or(now()));
  Time from = request.from.value();
  if (from >= until) refuse("from: must be before until, and in the past");
  Gaps gaps;
  pricesOf(call.snapshotOfPresentInHistory(), gaps);

  CostAnswer answer;
  Notices notices;
  call.service.db.read([&](history::Database& db) {
    const Time oldest = history::oldestMoment(db).value_or(until);
    if (oldest > from)
      notices.push_back({notice::kHistoryBegins, std::nullopt, "history begins at " + formatTime(oldest)});
    from = std::clamp(oldest, from, until);
    addGaps(db, from, until, notices);
    ObjectsOverTime objects = readObjectsOverTime(db, from, until, notices);
    if (!files.priceLists.empty()) objects.priceLists.clear();
    for (const ObjectPtr& list : files.priceLists)
      objects.priceLists.push_back({from, until, std::static_pointer_cast<const PriceList>(list)});
    answer.report = costOver(history::StoredHistory(db), objects, from, until, costQuestionOf(request));
    answer.hasPrices = !objects.priceLists.empty();
  });
  answer.range = {from, until};
  if (files.priceLists.empty()) gaps.addTo(notices);
  for (Notice& notice : notices) addOnce(answer.report.notices, std::move(notice));
  return answer;
}

Notices noticesOfCost(const CostAnswer& answer) {
  const CostReport& report = answer.report;
  Notices notices = report.notices;
  if (!answer.hasPrices)
    notices.push_back({notice::kNoPrices, std::nullopt, "there is no PriceList; `allot prices import` makes one"});
  if (!report.unpricedNodes.empty()) {
    notices.push_back(noticeOfUnpricedNodes({report.unpricedNodes.begin(), report.unpricedNodes.end()}));
  }
  for (const std::string& resource : report.unpricedResources) {
    notices.push_back({notice::kResourceWithoutRate, std::nullopt,
                       fmt::format("{} has no rate, so the pods that request it pay nothing for it", resource)});
  }
  return notices;
}

/// Writes `cost` as it is for a range, and in any case by the hour and by the month.
void writeAmounts(json::Writer& out, const CostAnswer& answer, std::optional<Money> cost) {
  const int64_t span = answer.report.span.count();
  const auto per = [&](Duration time) {
    return cost && span > 0 ? std::optional(cost->scaled(time.count(), span)) : std::nullopt;
  };
  if (answer.range) out.field("cost", cost);
  out.field("perHour", per(1h));
  out.field("perMonth", per(1h * kHoursPerMonth));
}

void writeCostItem(json::Writer& out, const CostAnswer& answer, const CostItem& item,
                   const std::vector<std::string>& keys) {
  out.field("name", nameOfItem(item));
  out.key("keys").object([&] {
    for (size_t i = 0; i < keys.size(); ++i) out.field(keys[i], item.values[i]);
  });
  writeAmounts(out, answer, item.cost);
  out.field("resources", item.resources);
  out.field("shared", item.shared);
  const bool isMeasured = item.requested > Money();
  out.field("efficiency",
            isMeasured ? std::optional(item.used.approximately() / item.requested.approximately()) : std::nullopt);
}

/// A caller with rights in one namespace learns nothing of the nodes, or of what others cost.
void holdToOwnPods(CostReport& report) {
  std::erase_if(report.items, [](const CostItem& item) { return item.kind != CostItem::Kind::Pods; });
  report.total = {};
  for (const CostItem& item : report.items) report.total += item.cost;
  if (!std::exchange(report.unpricedNodes, {}).empty())
    report.notices.push_back(
        {notice::kPartlyPriced, std::nullopt, "some nodes have no price, so their pods are left out"});
}

http::Response answerCost(const Call& call, const CostRequest& request) {
  const QuestionFiles files = readQuestionFiles(call);
  if (files.nodes.size() + files.schedulerConfigurations.size() > 0) refuse("the body may hold only PriceLists");
  CostAnswer answer = request.from ? pastCost(call, request, files) : presentCost(call, request, files);
  if (call.caller.limited) holdToOwnPods(answer.report);
  const CostReport& report = answer.report;
  const std::vector<std::string> keys = request.keys();
  const auto appendItem = [&](size_t position, std::string& text) {
    text += json::objectText([&](json::Writer& out) { writeCostItem(out, answer, report.items[position], keys); });
  };
  return call.longAnswer(report.items.size(), appendItem, noticesOfCost(answer), [&](json::Writer& out) {
    const bool isAnyPriced = !report.items.empty() || report.total > Money();
    out.fieldOrNull("currency", report.currency);
    out.key("total").object(
        [&] { writeAmounts(out, answer, isAnyPriced ? std::optional(report.total) : std::nullopt); });
    out.field("unpricedNodes", std::vector(report.unpricedNodes.begin(), report.unpricedNodes.end()));
    if (!answer.range) return;
    out.field("from", answer.range->first);
    out.field("until", answer.range->second);
  });
}

}  // namespace

Routes costRoutes() {
  const Access access{.audience = Audience::Readers,
                      .rights = {rights::kListPods},
                      .limitedView = LimitedView{"groupBy namespace labelSelector from until at", true},
                      .fullViewRights = {rights::toList(rights::kPriceLists, Right::Scope::Cluster)}};
  const Access atOwnPrices{.audience = Audience::Readers};
  return {{"GET", "/api/v1/cost", handledBy(answerCost), access},
          {"POST", "/api/v1/cost", handledBy(answerCost), atOwnPrices}};
}

}  // namespace allot::api
