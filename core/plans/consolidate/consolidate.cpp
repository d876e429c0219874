#include "core/plans/consolidate/consolidate.h"

#include <array>

#include "core/plans/consolidate/examiner.h"
#include "core/plans/consolidate/first_choice.h"
#include "core/plans/holds.h"

namespace allot::plans {
namespace {

/// Once it has a plan, it spends so much on a better one.
constexpr int64_t kWorkToImproveChoice = 400'000;
constexpr int64_t kWorkToExplain = 50'000;
constexpr size_t kMaxCandidatesToCombine = 12;
/// A plan that moves more pods than this is tried too few times to be trusted at its very edge. It keeps a margin.
constexpr int64_t kMaxPodsWithoutMargin = 5'000;
constexpr double kMargin = 0.005;

constexpr std::array<Preference, 4> kPreferences{{
    {[](const CandidateNode& it) { return static_cast<double>(it.pods.size()); }},
    {[](const CandidateNode& it) { return it.load; }},
    {[](const CandidateNode& it) { return it.largestPod; }},
    {[](const CandidateNode& it) { return it.load; }, false},
}};

class Consolidation {
 public:
  Consolidation(const Snapshot& snapshot, const ConsolidateQuestion& question)
      : model_(snapshot),
        reserves_(snapshot, question.survive, plan_.gaps),
        candidates_(findCandidates(model_, question.selector, plan_.gaps)),
        demands_(model_, candidates_, question.headroom),
        examiner_(model_, candidates_, demands_, reserves_, question.headroom),
        best_(snapshot.nodes().size()) {}

  StepPlan run() {
    startFromEachPreference();
    if (candidates_.all.size() <= kMaxCandidatesToCombine) {
      tryEachBetterChoice();
    } else if (candidates_.podsMovedBy(best_) <= kMaxPodsWithoutMargin) {
      improveStepByStep();
    }
    explainKeptNodes();
    plan_.lowerBound = demands_.lowerBound();
    if (std::ranges::count(best_, true) > 0) {
      writeSteps(
          model_.snapshot(), [this](Trial& trial) { return examiner_.takeSteps(trial, best_); }, model_.pending(),
          plan_);
      plan_.trials = examiner_.trialsOf(best_, Care::Full);
    } else {
      for (const KeptNode& node : plan_.kept) doubtNoIfUnsure(node.holds, plan_.gaps);
    }
    return std::move(plan_);
  }

 private:
  bool mayWork() const { return model_.work() < workLimit_; }
  bool isBetter(const Going& going) const { return candidates_.scoreOf(going) > candidates_.scoreOf(best_); }

  /// To survive an outage, the domains take turns in keeping a node.
  std::vector<size_t> turnsOfCandidates(const Preference& preference) const {
    std::vector<size_t> turns(candidates_.all.size());
    if (reserves_.surviveLabel().empty()) return turns;
    std::vector<size_t> order;
    order.reserve(turns.size());
    for (size_t i = 0; i < turns.size(); ++i) order.push_back(i);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return preference.valueOf(candidates_.all[i]); });
    ByName<size_t> taken;
    for (const size_t i : order) {
      const std::string* domain =
          lookup(model_.cluster().node(candidates_.all[i].node).labels, reserves_.surviveLabel());
      turns[i] = taken[domain == nullptr ? "" : *domain]++;
    }
    return turns;
  }

  void startFromEachPreference() {
    std::vector<Going> tried;
    for (const Preference& preference : kPreferences) {
      const std::vector<size_t> turns = turnsOfCandidates(preference);
      Going going = firstChoice(candidates_, demands_, preference, 0, turns);
      const double margin = candidates_.podsMovedBy(going) > kMaxPodsWithoutMargin ? kMargin : 0;
      if (margin > 0) going = firstChoice(candidates_, demands_, preference, margin, turns);
      if (!mayWork() || std::ranges::count(tried, going) > 0 || !isBetter(going)) continue;
      tried.push_back(going);
      const int64_t began = model_.work();
      going = examiner_.mend(std::move(going), margin);
      if (isBetter(going)) best_ = std::move(going);
      if (tried.size() == 1) workLimit_ = began + kWorkToImproveChoice / 2;
    }
    workLimit_ = model_.work() + kWorkToImproveChoice;
  }

  /// The best choices come first, so the first that holds is the answer.
  void tryEachBetterChoice() {
    std::vector<Going> choices;
    for (uint32_t bits = 1; bits < uint32_t{1} << candidates_.all.size(); ++bits) {
      Going going(best_.size());
      bool meetsDemands = true;
      for (size_t i = 0; i < candidates_.all.size() && meetsDemands; ++i) {
        if ((bits >> i & 1) == 0) continue;
        meetsDemands = demands_.brokenByGoing(demands_.slackWith(going), i) == nullptr;
        going[candidates_.all[i].node] = true;
      }
      if (meetsDemands && isBetter(going)) choices.push_back(std::move(going));
    }
    std::ranges::stable_sort(choices, std::greater(), [&](const Going& going) { return candidates_.scoreOf(going); });
    for (auto choice = choices.begin(); choice != choices.end() && mayWork(); ++choice) {
      if (examiner_.objectionTo(*choice, Care::Full)) continue;
      best_ = *choice;
      return;
    }
  }

  /// The candidates that stay, the most worth losing first.
  std::vector<size_t> stayingIn(const Going& going) const {
    std::vector<size_t> staying;
    for (size_t i = 0; i < candidates_.all.size(); ++i) {
      if (!going[candidates_.all[i].node]) staying.push_back(i);
    }
    std::ranges::stable_sort(
        staying, {}, [&](size_t i) { return std::pair(Money() - candidates_.all[i].weight, candidates_.all[i].load); });
    return staying;
  }

  /// Lets one more candidate go, perhaps in place of another, if that holds.
  bool tryChange(Going& going, size_t leaving, std::optional<size_t> staying) {
    Going changed = going;
    changed[candidates_.all[leaving].node] = true;
    if (staying) changed[candidates_.all[*staying].node] = false;
    if (examiner_.objectionTo(changed, Care::Quick)) return false;
    going = std::move(changed);
    return true;
  }

  bool tryEachAddition(Going& going) {
    bool hasImproved = false;
    std::vector<double> slack = demands_.slackWith(going);
    for (const size_t candidate : stayingIn(going)) {
      if (!mayWork() || demands_.brokenByGoing(slack, candidate) != nullptr || !tryChange(going, candidate, {}))
        continue;
      slack = demands_.slackWith(going);
      hasImproved = true;
    }
    return hasImproved;
  }

  bool tryEachExchange(Going& going) {
    constexpr int kMaxTriesForOneNode = 4;
    const auto scoreOf = [&](size_t i) {
      return std::pair(candidates_.all[i].weight, -std::ssize(candidates_.all[i].pods));
    };
    std::vector<size_t> leastFirst = stayingIn(Going(going.size()));
    std::ranges::stable_sort(leastFirst, {}, scoreOf);
    bool hasImproved = false;
    for (const size_t leaving : stayingIn(going)) {
      const std::vector<double> slack = demands_.slackWith(going);
      int tries = 0;
      for (const size_t staying : leastFirst) {
        if (scoreOf(staying) >= scoreOf(leaving) || tries == kMaxTriesForOneNode || !mayWork()) break;
        if (!going[candidates_.all[staying].node] || demands_.brokenByGoing(slack, leaving, staying) != nullptr)
          continue;
        ++tries;
        if (!tryChange(going, leaving, staying)) continue;
        hasImproved = true;
        break;
      }
    }
    return hasImproved;
  }

  void improveStepByStep() {
    Going going = best_;
    for (bool hasImproved = true; hasImproved && mayWork();) {
      hasImproved = tryEachAddition(going);
      hasImproved = tryEachExchange(going) || hasImproved;
    }
    if (going == best_) return;
    going = examiner_.mend(std::move(going), 0);
    if (isBetter(going)) best_ = std::move(going);
  }

  Reason whyItStays(size_t candidate, const std::vector<double>& slack) {
    const NodeId id = candidates_.all[candidate].node;
    const Node& node = model_.cluster().node(id);
    if (const Demand* demand = demands_.brokenByGoing(slack, candidate)) return demands_.reasonOf(*demand, node);
    Going without = best_;
    without[id] = true;
    if (mayWork()) {
      if (std::optional<Reason> objection = examiner_.objectionTo(without, Care::Full)) return std::move(*objection);
    }
    if (const Reason* reason = lookup(examiner_.reasonsForMending(), id)) return *reason;
    return {reason::kRoomNeeded, "Node/" + node.name, "the plan needs its room for the pods of the nodes that go"};
  }

  void explainKeptNodes() {
    const bool isSmall = candidates_.podsMovedBy(best_) <= kMaxPodsWithoutMargin;
    workLimit_ = model_.work() + (isSmall ? kWorkToExplain : 0);
    std::map<NodeId, std::vector<Reason>> holds = candidates_.holds;
    const std::vector<double> slack = demands_.slackWith(best_);
    for (const size_t candidate : stayingIn(best_))
      holds[candidates_.all[candidate].node] = {whyItStays(candidate, slack)};
    for (auto& [node, reasons] : holds) plan_.kept.push_back({model_.cluster().node(node).name, std::move(reasons)});
  }

  StepPlan plan_;
  ClusterModel model_;
  const Reserves reserves_;
  const CandidateNodes candidates_;
  const Demands demands_;
  Examiner examiner_;
  Going best_;
  int64_t workLimit_ = INT64_MAX;
};

}  // namespace

StepPlan consolidate(const Snapshot& snapshot, const ConsolidateQuestion& question) {
  return Consolidation(snapshot, question).run();
}

}  // namespace allot::plans
