#include <iterator>

#include "aggregator/api/service.h"
#include "aggregator/api/sizing/advice_writer.h"
#include "aggregator/api/sizing/routes.h"
#include "aggregator/store/reader/stored_history.h"
#include "core/history/usage_history.h"
#include "core/sizing/trial/savings.h"

namespace allot::api {
namespace {

constexpr int64_t kDefaultWorkloadLimit = 500;
/// Counting the nodes that could go takes two consolidations. In a larger cluster that is done only when asked for.
constexpr size_t kMaxNodesToCountUnasked = 200;

struct RecommendationsRequest : Request {
  using Request::Request;
  Selector selector = given.selector();
  std::string ns = given.text("namespace");
  std::string node = given.text("node");
  std::string workload = given.text("workload");
  Duration window = given.parsed("window", parseDuration).value_or(24h * 7);
  Duration minHistory = given.parsed("minHistory", parseDuration).value_or(std::min<Duration>(24h, window / 2));
  std::string risk = given.choice("risk", {"low", "normal", "high"});
  bool requestsOnly = given.flag("requestsOnly");
  double minChange = given.parsed("minChange", parsePercentage).value_or(PatchOptions().minChange);
  bool countNodes = given.flag("countNodes");
  int64_t limit = given.count("limit", 1, 1'000'000).value_or(kDefaultWorkloadLimit);
  std::string after = given.text("continue");  ///< The key of the last workload on the page before.
  std::optional<Time> at = given.at();
};

struct AdvicePage {
  std::vector<SizingAdvice> advice;
  std::string next;
  Notices notices;
};

AdvicePage readAdvice(const RecommendationsRequest& request, const Snapshot& snapshot, UsageHistorySource& usage) {
  const std::vector<SizingSubject> subjects =
      subjectsOf(snapshot, {request.ns, request.node, request.workload, request.selector});
  const auto first = std::ranges::upper_bound(subjects, request.after, {}, &SizingSubject::key);
  const auto end = std::ranges::next(first, request.limit, subjects.end());
  const RecommendOptions options{
      .risk = static_cast<Risk>(request.risk.empty() ? 0 : std::ranges::find(kRisks, request.risk) - kRisks.begin()),
      .minHistory = request.minHistory,
      .largestNode = largestNodeOf(snapshot)};
  AdvicePage page{.next = end == subjects.end() ? "" : std::prev(end)->key()};
  for (auto subject = first; subject != end; ++subject) usage.expect(*subject);
  for (auto subject = first; subject != end; ++subject) {
    const ByName<UsageHistory> history = usage.read(*subject);
    if (subject->pods.empty() && history.empty() && request.workload.empty()) continue;
    page.advice.push_back({*subject, recommend(snapshot, *subject, history, options)});
  }
  page.notices = usage.notices();
  return page;
}

AdvicePage readAdvice(const Call& call, const RecommendationsRequest& request, const Snapshot& snapshot) {
  const Time from = startOfWindow(snapshot.time, request.window), until = snapshot.time + 1ms;
  if (call.service.otherUsage) return readAdvice(request, snapshot, *call.service.otherUsage(from, until));
  AdvicePage page;
  call.service.db.read([&](history::Database& db) {
    const history::StoredHistory stored(db);
    history::UsageHistoryReader usage(stored, from, until);
    page = readAdvice(request, snapshot, usage);
  });
  return page;
}

Amounts totalFreed(const std::vector<SizingAdvice>& all) {
  Amounts freed{{std::string(kCpu), {}}, {std::string(kMemory), {}}};
  for (const SizingAdvice& advice : all) {
    for (const Recommendation& it : advice.containers) {
      for (auto& [resource, total] : freed) total += it.of(resource).freed.value_or(Amount());
    }
  }
  return freed;
}

void writeSavings(json::Writer& out, const AdviceWriter& writer, const std::vector<SizingAdvice>& all,
                  const std::optional<NodesSaved>& nodes) {
  std::optional<Money> requests;
  for (const SizingAdvice& advice : all) {
    const std::optional<Money> saved = writer.savedPerMonth(advice);
    if (saved && advice.verdict == Verdict::Yes) requests = requests.value_or(Money()) + *saved;
  }
  out.field("requestsPerMonth", requests);
  out.field("nodes", nodes ? std::optional(nodes->nodes) : std::nullopt);
  out.field("nodesPerMonth",
            nodes && nodes->perHour ? std::optional(nodes->perHour->scaled(kHoursPerMonth, 1)) : std::nullopt);
}

http::Response getRecommendations(const Call& call, const RecommendationsRequest& request) {
  if (request.window < 1s || request.window < request.minHistory) {
    refuse("window: must be at least 1s, and no shorter than minHistory");
  }
  const auto slot = call.service.takeSlot();
  const Snapshot snapshot = call.snapshot(request.at);
  AdvicePage page = readAdvice(call, request, snapshot);
  addCheckedPatches(snapshot, page.advice, {request.requestsOnly, request.minChange});
  const bool hasPatches = std::ranges::count(page.advice, std::optional(Verdict::Yes), &SizingAdvice::verdict) > 0;
  const bool countsNodes =
      hasPatches && !call.caller.limited && (request.countNodes || snapshot.nodes().size() <= kMaxNodesToCountUnasked);
  const std::optional<NodesSaved> nodes = countsNodes ? nodesSavedBy(snapshot, page.advice) : std::nullopt;

  Gaps ofPrices;
  const Prices prices = pricesOf(snapshot, ofPrices);
  const AdviceWriter writer(meanRatesOf(snapshot, prices), call.caller.limited);
  const auto items = [&](json::Writer& out) {
    for (const SizingAdvice& advice : page.advice) {
      for (const Recommendation& it : advice.containers) out.object([&] { writer.writeContainer(out, advice, it); });
    }
  };
  page.notices.insert(page.notices.begin(), snapshot.notices.begin(), snapshot.notices.end());
  return call.answer(items, page.notices, [&](json::Writer& out) {
    out.key("workloads").array([&] {
      for (const SizingAdvice& advice : page.advice) out.object([&] { writer.writeWorkload(out, advice); });
    });
    out.field("freed", totalFreed(page.advice));
    out.key("savings").object([&] {
      out.fieldOrNull("currency", prices.currency());
      writeSavings(out, writer, page.advice, nodes);
    });
    if (!page.next.empty()) out.field("continue", page.next);
  });
}

}  // namespace

Routes recommendationRoutes() {
  const LimitedView view{
      .parameters =
          "labelSelector namespace node workload window minHistory risk requestsOnly minChange limit continue at",
      .needsNamespace = true};
  const Access access{Audience::Readers, {rights::kListPods}, view};
  return {{"GET", "/api/v1/recommendations", handledBy(getRecommendations), access}};
}

}  // namespace allot::api
