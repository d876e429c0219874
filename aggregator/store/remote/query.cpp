#include "aggregator/store/remote/query.h"

#include <cmath>

#include "aggregator/store/remote/connection.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::remote {
namespace {

using history::Level;

class Query {
 public:
  Query(const Store& store, const history::Question& question)
      : question_(question),
        connection_(store, *store.read),
        window_(fmt::format("[{}ms]", question.step->count())),
        common_(matchers(store.labels)) {
    const size_t slash = question.workload.find('/');
    const std::string_view level = question.level() == Level::Cgroup ? ".+"
                                   : question.level() == Level::Node ? "node"
                                   : question.level() == Level::Pod  ? "pod|outside"
                                                                     : "container|outside";
    selector_ = fmt::format(
        "{{{}{}level=~\"{}\"}}", common_,
        matchers({{"node", question.node},
                  {"namespace", question.ns},
                  {"pod", question.pod},
                  {"container", question.container},
                  {"cgroup", question.cgroup},
                  {"workload", question.workload.substr(slash + 1)},
                  {"workload_kind", slash == std::string::npos ? "" : lowercase(question.workload.substr(0, slash))}}),
        level);
  }

  /// Each counts for the time that it covers, as in the aggregator's own history.
  std::string mean(std::string_view metric) const {
    const std::string covered = over("sum", kCovered), weighted = fmt::format("{} * {}", over("avg", metric), covered);
    if (!question_.sumsPods())
      return fmt::format("sum(sum by ({0}) ({1}) / sum by ({0}) ({2}))", subjectLabels(), weighted, covered);
    return fmt::format("sum({} / on (node) group_left () max by (node) (sum_over_time({}{{{}level=\"node\"}}{})))",
                       weighted, kCovered, common_, window_);
  }
  std::string peak(std::string_view metric) const {
    return question_.sumsPods() ? fmt::format("sum({})", over("max", metric))
                                : fmt::format("sum(max by ({}) ({}))", subjectLabels(), over("max", metric));
  }
  std::string specs() const {
    return fmt::format("sum by (resource, figure) (last_over_time({}{}[{}ms]))", kSpec, selector_, kSpecsEvery.count());
  }

  /// `take` gets each value with its series' labels and the beginning of its step.
  void run(const std::string& expression, const std::function<void(const json::Value&, Time, double)>& take) {
    // A window ends at its time and includes it, while a step excludes its end.
    const auto endOf = [&](Time time) {
      return fmt::format("{:.3f}",
                         inSeconds((floorTo(time, *question_.step) + *question_.step - 1ms).time_since_epoch()));
    };
    // Without nocache, VictoriaMetrics moves the range to multiples of the step.
    const http::Request request{
        .target = http::makeTarget("/api/v1/query_range", {{"query", expression},
                                                           {"start", endOf(question_.from)},
                                                           {"end", endOf(question_.until - 1ms)},
                                                           {"step", fmt::format("{}ms", question_.step->count())},
                                                           {"nocache", "1"}})};
    const http::Response response = connection_.send(request);
    if (!response.ok()) throw Error(Fault::Unreachable, connection_.describe(response));
    forEachSample(parser_.parse(response.body), [&](const json::Value& labels, Time time, double value) {
      take(labels, floorTo(time, *question_.step), value);
    });
  }

 private:
  std::string over(std::string_view what, std::string_view metric) const {
    return fmt::format("{}_over_time({}{}{})", what, metric, selector_, window_);
  }
  std::string_view subjectLabels() const { return question_.pod.empty() ? "node" : "namespace, container"; }

  const history::Question& question_;
  Connection connection_;
  json::Parser parser_;
  std::string window_, common_, selector_;
};

Amount amountOf(std::string_view resource, double value) {
  return Amount(std::llround(std::clamp(value * (resource == kCpu ? 1000 : 1), 0.0, 9e18)));
}

}  // namespace

std::string matchers(const ByName<std::string>& labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    if (!value.empty()) text += fmt::format("{}={},", name, json::toText(value));
  }
  return text;
}

void forEachSample(const json::Value& answer, const std::function<void(const json::Value&, Time, double)>& take) {
  for (const auto& series : answer["data"]["result"].required().items()) {
    const json::Value labels = series["metric"];
    for (const auto& pair : series["values"].items()) {
      const auto parts = pair.items();
      if (parts.size() != 2) pair.fail("must be a time and a value");
      const double seconds = *parts[0].required().number(), value = std::strtod(parts[1].string().c_str(), nullptr);
      if (std::abs(seconds) < 1e10 && std::isfinite(value)) take(labels, Time(fromSeconds(seconds)), value);
    }
  }
}

std::vector<history::Point> readPoints(const Store& store, const history::Question& question) {
  Query query(store, question);
  std::map<Time, ResourceSummary> steps;
  const auto read = [&](const std::string& expression, std::string_view resource,
                        std::optional<Amount> Figures::*figure) {
    query.run(expression, [&](const json::Value&, Time time, double value) {
      steps[time][std::string(resource)].*figure = amountOf(resource, value);
    });
  };
  read(query.mean(kCpuUsed), kCpu, &Figures::used);
  read(query.peak(kCpuPeak), kCpu, &Figures::peak);
  read(query.mean(kMemoryUsed), kMemory, &Figures::used);
  read(query.peak(kMemoryPeak), kMemory, &Figures::peak);
  const bool measured = !steps.empty();
  query.run(query.specs(), [&](const json::Value& labels, Time time, double value) {
    if (measured && !steps.contains(time)) return;
    const std::string resource = labels["resource"].string(), figure = labels["figure"].string();
    Figures& figures = steps[time][resource];
    if (figure == "allocatable") figures.allocatable = amountOf(resource, value);
    if (figure == "requested") figures.requested = amountOf(resource, value);
    if (figure == "limits") figures.limits = amountOf(resource, value);
    if (figure == "unbounded") figures.unbounded = amountOf("", value).value;
  });
  std::vector<history::Point> points;
  for (auto& [time, summary] : steps) {
    finalizeLimits(summary);
    points.push_back({std::max(time, question.from), std::move(summary)});
  }
  return points;
}

}  // namespace allot::remote
