#include "agent/cgroup/identity.h"

#include <gtest/gtest.h>

namespace allot::cgroup {

TEST(Identity, KnowsEachDriverAndRuntime) {
  using enum CgroupKind;
  const std::string uid = "0a1b2c3d-1111-2222-3333-444455556666", escaped = "0a1b2c3d_1111_2222_3333_444455556666";
  const std::string id(64, 'e'), outer(64, 'f'), hash(32, 'a');
  const std::string slice = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" + escaped + ".slice";
  struct Row {
    std::string path;
    Identity expected;
  };
  const Row rows[] = {
      {"/kubepods/besteffort", {Kubepods}},
      {"/kubepods.slice/kubepods-burstable.slice", {Kubepods}},
      {"/kubepods/pod" + uid, {Pod, uid}},
      {"/kubepods/burstable/pod" + hash + "/" + id, {Container, hash, id}},
      {"/kubepods/pod" + uid + "/crio-" + id, {Container, uid, id}},
      {slice, {Pod, uid}},
      {slice + "/cri-containerd-" + id + ".scope", {Container, uid, id}},
      {slice + "/docker-" + id + ".scope", {Container, uid, id}},
      {slice + "/crio-conmon-" + id + ".scope", {Sandbox, uid}},
      {slice + "/crio-" + id + ".scope/container/kubepods/podx",
       {Container, uid, id, slice + "/crio-" + id + ".scope"}},
      {"/system.slice/containerd.service/kubepods-burstable-pod" + escaped + ".slice:cri-containerd:" + id,
       {Container, uid, id}},
      {"/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod" + escaped + ".slice", {Pod, uid}},
      {"/docker/" + outer + "/kubelet/kubepods/pod" + uid + "/" + id, {Container, uid, id}},
      {"/docker/" + id + "/init.scope", {Container, "", id, "/docker/" + id}},
      {"/machine.slice/libpod-" + id + ".scope", {Container, "", id}},
      {"/machine.slice/libpod-conmon-" + id + ".scope", {Sandbox}},
      {"/system.slice/podman.service", {Service}},
      {"/podcasts/beef", {Other}},
  };
  for (const auto& [path, expected] : rows) {
    const Identity found = identify(path);
    EXPECT_EQ(std::tie(found.kind, found.podUid, found.containerId, found.owner),
              std::tie(expected.kind, expected.podUid, expected.containerId, expected.owner))
        << path;
  }
}

}  // namespace allot::cgroup
