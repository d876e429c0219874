#include "shared/program/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace allot {

http::Response metricsResponse(const std::vector<Metric>& metrics) {
  std::vector<prometheus::MetricFamily> families;
  for (const Metric& metric : metrics) {
    const bool counter = metric.type == Metric::Type::Counter;
    auto& family = families.emplace_back(prometheus::MetricFamily{
        metric.name, metric.help, counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge});
    for (const auto& sample : metric.samples) {
      auto& point = family.metric.emplace_back();
      if (counter) {
        point.counter.value = sample.value;
      } else {
        point.gauge.value = sample.value;
      }
      for (const auto& [name, value] : sample.labels) point.label.push_back({name, value});
    }
  }
  return {200,
          {{"content-type", "text/plain; version=0.0.4; charset=utf-8"}},
          prometheus::TextSerializer().Serialize(families)};
}

}  // namespace allot
