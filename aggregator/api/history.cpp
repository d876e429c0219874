#include "aggregator/api/listing.h"
#include "aggregator/history/points.h"

namespace allot::api {

http::Response getHistory(const Call& call) {
  history::Question question{call.text("node"), call.text("namespace"), call.text("workload"),
                             call.text("pod"),  call.text("container"), call.text("cgroup")};
  question.present = now();
  question.until = call.time("until").value_or(question.present + 1ms);
  question.from = call.time("from").value_or(question.until - 1h);
  if (question.from >= question.until) refuse("from: must be before until");
  if (const size_t slash = question.pod.find('/'); slash != std::string::npos) {
    question.ns = question.pod.substr(0, slash);
    question.pod.erase(0, slash + 1);
  }
  if (!question.container.empty() && question.pod.empty() && question.workload.empty())
    refuse("container: needs a pod or a workload");
  if (!call.text("step").empty()) {
    question.step = within("step", [&] { return parseDuration(call.text("step")); });
    if (question.step < 1s) refuse("step: must be at least 1s");
  }
  for (const auto& entry : call.service.state.snapshot().observations) {
    question.reportInterval = std::max(question.reportInterval, entry.second->measurement().interval);
  }

  history::Answer found;
  call.service.db.transact([&] { found = history::readPoints(call.service.db, question); });
  const auto items = [&](json::Writer& out) {
    for (const history::Point& point : found.points) {
      out.object([&] {
        out.field("time", point.time);
        writeResources(out, point.resources, Detail::Supply);
      });
    }
  };
  return answer(items, found.warnings, [&](json::Writer& out) { out.field("stepSeconds", inSeconds(found.step)); });
}

}  // namespace allot::api
