#include <gtest/gtest.h>

#include "core/admission/admit.h"
#include "core/admission/quota.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {

TEST(Admission, DefaultsAndObjections) {
  struct Case {
    std::string name;
    Documents objects;
    PodFields pod;
    int64_t millicores;
    std::string objections;
  };
  const std::string defaults =
      object("v1", "LimitRange", "defaults",
             "spec: {limits: [{type: Container, default: {cpu: 1}, defaultRequest: {cpu: 200m}}]}");
  const std::string sandbox =
      object("node.k8s.io/v1", "RuntimeClass", "sandbox", "handler: runsc, overhead: {podFixed: {cpu: 250m}}");
  const std::vector<Case> cases{
      {"nothing to add", {}, {}, 0, ""},
      {"a LimitRange's default request", {defaults}, {}, 200, ""},
      {"its own request wins", {defaults}, {.requests = "cpu: 500m"}, 500, ""},
      {"a request above the default limit", {defaults}, {.requests = "cpu: 2"}, 2000, "would-be-refused"},
      {"a RuntimeClass's overhead", {sandbox}, {.requests = "cpu: 1", .spec = "runtimeClassName: sandbox"}, 1250, ""},
      {"an extended resource without a limit", {}, {.requests = "acme.dev/gpu: 1"}, 0, "would-be-refused"},
  };
  for (const Case& row : cases) {
    Gaps gaps;
    const Workload web = workloadsOf({workload("Deployment", "web", 1, row.pod)}).at(0);
    const auto [admitted, refusals] = admit(web.tasks.at(0).podTemplate, snapshotOf(row.objects), gaps);
    Notices objections;
    for (const Reason& refusal : refusals) objections.push_back(noticeOfRefusal(refusal));
    EXPECT_EQ(amountIn(admitted.effective->requests, kCpu).value, row.millicores) << row.name;
    EXPECT_EQ(codesOf(objections), row.objections) << row.name;
  }
}

TEST(Admission, Quotas) {
  struct Case {
    std::string name;
    std::string hard;
    PodFields pod;
    std::string refusal;
  };
  const std::vector<Case> cases{
      {"exactly what is left", "requests.cpu: 3", {.requests = "cpu: 1"}, ""},
      {"a millicore more", "requests.cpu: 3", {.requests = "cpu: 1001m"}, "quota-exceeded"},
      {"cpu means requests.cpu", "cpu: 3", {.requests = "cpu: 2"}, "quota-exceeded"},
      {"the lower of its two names binds", "cpu: 9, requests.cpu: 3", {.requests = "cpu: 2"}, "quota-exceeded"},
      {"so it does the other way round", "cpu: 3, requests.cpu: 9", {.requests = "cpu: 2"}, "quota-exceeded"},
      {"count/pods counts a finished pod too", "count/pods: 2, pods: 9", {}, "quota-exceeded"},
      {"the number of pods", "pods: 1", {}, "quota-exceeded"},
      {"a finished pod is not counted", "pods: 2", {}, ""},
      {"a value that the quota requires", "limits.memory: 1Gi", {}, "quota-needs-value"},
      {"another namespace", "pods: 1", {.ns = "other"}, ""},
  };
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf({object("v1", "ResourceQuota", "team", "spec: {hard: {" + row.hard + "}}"),
                                          pod("running", {.requests = "cpu: 2"}),
                                          pod("done", {.requests = "cpu: 2", .status = "phase: Succeeded"})});
    Gaps gaps;
    const auto refusal = QuotaUsage(snapshot, gaps).refusal(*snapshotOf({pod("new", row.pod)}).pods().at(0));
    EXPECT_EQ(refusal ? refusal->code : "", row.refusal) << row.name;
  }
}

}  // namespace allot::test::manifest
