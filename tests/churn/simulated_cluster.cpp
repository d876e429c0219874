#include "tests/churn/simulated_cluster.h"

#include "tests/churn/simulated_clock.h"

namespace allot::churn {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef", kNameLetters = "bcdfghjklmnpqrstvwxz2456789";
constexpr uint64_t kJitterMilliseconds = 200;
constexpr int64_t kPageSize = 4096;

std::string inWholeSeconds(Time time) { return formatTime(floorTo(time, 1s)); }

Usage sumOf(const Usage& a, const Usage& b) {
  return {*a.cpu + *b.cpu, *a.cpuPeak + *b.cpuPeak, *a.memory + *b.memory, *a.memoryPeak + *b.memoryPeak};
}

}  // namespace

SimulatedCluster::SimulatedCluster(const Scenario& scenario, Caches& caches, SpecSink& specs,
                                   std::function<void(Report)> deliver)
    : scenario_(scenario), deliver_(std::move(deliver)) {
  std::vector<std::unique_ptr<CacheFiller>> fillers = kindFillers(caches, false);
  fillers.push_back(nodeFiller(caches));
  fillers.push_back(podFiller(caches));
  for (std::unique_ptr<CacheFiller>& filler : fillers) {
    filler->recordIn(specs);
    filler->listBegan();
    filler->listEnded();
    const std::string kind = filler->kind();
    fillers_.try_emplace(kind, std::move(filler));
  }
  for (const Step& step : scenario.lasting) send(step, {});
  for (int64_t i = 0; i < scenario.nodes; ++i) addNode();
  at(scenario.from + 1s, [this] { runCronJobs(); });
  at(scenario.from + scenario.reportEvery, [this] { sendReports(); });
}

void SimulatedCluster::playUntil(Time time) {
  while (nextEvent() < time) {
    const auto event = events_.extract(events_.begin());
    setClock(event.key());
    event.mapped()();
  }
  setClock(time);
}

void SimulatedCluster::addNode() {
  const std::string name = fmt::format("node-{}", nodesMade_++);
  agents_.try_emplace(name);
  live(scenario_.node, name);
  at(now() + scenario_.node.ends, [this, name] {
    agents_.erase(name);
    addNode();
  });
}

void SimulatedCluster::runCronJobs() {
  for (const Life& run : scenario_.runsOfJobs) {
    live(run, std::next(agents_.begin(), static_cast<int64_t>(random_() % agents_.size()))->first);
    at(now() + run.ends, [this] { ++finishedPods_; });
  }
  at(now() + scenario_.runEvery, [this] { runCronJobs(); });
}

void SimulatedCluster::live(const Life& life, const std::string& node) {
  const Time born = now();
  const auto values = std::make_shared<Values>(Values{{"NODE", node},
                                                      {"RUN", std::to_string(born.time_since_epoch() / 1min)},
                                                      {"SUFFIX", randomText(5, kNameLetters)},
                                                      {"POD_UID", randomUid()},
                                                      {"OWNER_UID", randomUid()},
                                                      {"CREATED", inWholeSeconds(born)}});
  for (const auto& container : life.containers) (*values)["ID_" + container.first] = randomText(64, kHexDigits);
  // Pods start and end a few seconds apart.
  const Duration delay(random_() % 3000);
  (*values)["STARTED"] = inWholeSeconds(born + life.starts + delay);
  (*values)["FINISHED"] = inWholeSeconds(born + life.ends + delay);
  (*values)["DELETED"] = inWholeSeconds(born + life.steps.back().after + delay);

  Time time = born;
  for (const Step& step : life.steps) {
    const Time due = born + step.after + (step.after >= life.starts ? delay : 0s);
    time = std::max(time, due) + Duration(1 + random_() % kJitterMilliseconds);
    at(time, [this, &step, values] { send(step, *values); });
  }
  const std::string uid = values->at("POD_UID");
  at(born + life.starts + delay, [this, node, uid, cgroups = cgroupsOf(life, *values)] {
    if (Agent* agent = lookup(agents_, node)) agent->cgroupsByPod[uid] = cgroups;
  });
  at(born + life.ends + delay, [this, node, uid] {
    if (Agent* agent = lookup(agents_, node)) agent->cgroupsByPod.erase(uid);
  });
}

void SimulatedCluster::send(const Step& step, const Values& values) {
  const json::Value object = parser_.parse(withPlaceholdersFilled(step.text, values));
  CacheFiller& filler = *fillers_.at(step.kind);
  if (step.deleted) {
    filler.deleted(object);
  } else {
    filler.changed(object);
  }
}

/// The pod's own comes first. The paths are those of containerd with systemd's cgroup driver.
std::vector<CgroupReport> SimulatedCluster::cgroupsOf(const Life& life, const Values& values) {
  const std::string& uid = values.at("POD_UID");
  std::string inPath = uid;
  std::ranges::replace(inPath, '-', '_');
  const CgroupReport pod{
      .path = fmt::format("/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{}.slice", inPath),
      .kind = CgroupKind::Pod,
      .podUid = uid,
      .enforced = life.ofPod,
      .cpuThrottled = 0,
      .covered = scenario_.reportEvery};
  std::vector<CgroupReport> cgroups{pod};
  for (const auto& [name, enforced] : life.containers) {
    CgroupReport& container = cgroups.emplace_back(pod);
    container.kind = CgroupKind::Container;
    container.containerId = values.at("ID_" + name);
    container.path = fmt::format("{}/cri-containerd-{}.scope", container.path, container.containerId);
    container.container = name;
    container.enforced = enforced;
  }
  return cgroups;
}

void SimulatedCluster::sendReports() {
  const Usage none{Millicores(), Millicores(), Bytes(), Bytes()};
  for (auto& [node, agent] : agents_) {
    Measurement measurement{.interval = scenario_.reportEvery,
                            .covered = scenario_.reportEvery,
                            .hierarchy = "v2",
                            .cpuCapacity = Millicores(16'000),
                            .memoryCapacity = Bytes(int64_t{64} << 30),
                            .usage = randomUsage()};
    for (auto& [uid, cgroups] : agent.cgroupsByPod) {
      Usage ofPod = none;
      for (size_t i = 1; i < cgroups.size(); ++i) {
        cgroups[i].usage = randomUsage();
        ofPod = sumOf(ofPod, cgroups[i].usage);
      }
      cgroups.front().usage = ofPod;
      measurement.usage = sumOf(measurement.usage, ofPod);
      measurement.cgroups.insert(measurement.cgroups.end(), cgroups.begin(), cgroups.end());
    }
    deliver_({node, "spool", ++agent.sequence, now() + scenario_.clockSkew, std::move(measurement)});
  }
  at(now() + scenario_.reportEvery, [this] { sendReports(); });
}

/// It has nothing in common with the sample before, so it packs worse than a real one.
Usage SimulatedCluster::randomUsage() {
  const auto upTo = [&](uint64_t most) { return static_cast<int64_t>(random_() % most); };
  const Millicores cpu(20 + upTo(100));
  const Bytes memory(kPageSize * (8000 + upTo(2000)));
  return {cpu, cpu + Millicores(upTo(100)), memory, memory + Bytes(kPageSize * upTo(250))};
}

std::string SimulatedCluster::randomText(size_t length, std::string_view alphabet) {
  std::string text(length, ' ');
  for (char& letter : text) letter = alphabet[random_() % alphabet.size()];
  return text;
}

std::string SimulatedCluster::randomUid() {
  std::string uid = randomText(36, kHexDigits);
  for (const size_t place : {8, 13, 18, 23}) uid[place] = '-';
  return uid;
}

}  // namespace allot::churn
