#include "aggregator/api/history/history_request.h"

namespace allot::api {

/// Moves the namespace of a pod that is named as NAMESPACE/NAME to its own field.
static void splitPodName(history::Question& question) {
  const size_t slash = question.pod.find('/');
  if (slash == std::string::npos) return;
  const std::string ns = question.pod.substr(0, slash);
  if (!question.ns.empty() && question.ns != ns) {
    refuse("pod: {} is not in the namespace {}", quote(question.pod), quote(question.ns));
  }
  question.ns = ns;
  question.pod.erase(0, slash + 1);
}

history::Question questionOf(const SubjectRequest& request) {
  history::Question question{request.node, request.ns,        request.workload,
                             request.pod,  request.container, request.cgroup};
  question.present = now();
  question.until = request.until.value_or(question.present + 1ms);
  question.from = request.from.value_or(question.until - 1h);
  if (question.from >= question.until) refuse("from: must be before until");
  splitPodName(question);
  if (!question.container.empty() && question.pod.empty() && question.workload.empty()) {
    refuse("container: needs a pod or a workload");
  }
  return question;
}

}  // namespace allot::api
