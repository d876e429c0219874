// allot-sweep ROOT FILE...: prints the CPU seconds of the agent's sweep of ROOT, and of a bare loop that reads each
// FILE. They take turns, a second apart, so that both find the kernel's caches equally cold.

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "agent/cgroup/tree.h"

namespace {

template <class Work>
double cpuSecondsOf(const Work& work) {
  std::this_thread::sleep_for(std::chrono::seconds(1));
  timespec before{}, after{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
  work();
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
  return static_cast<double>(after.tv_sec - before.tv_sec) + static_cast<double>(after.tv_nsec - before.tv_nsec) / 1e9;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace allot;
  constexpr int kWarmUp = 4, kRounds = 30;
  cgroup::Tree tree(cgroup::findMounts(argv[1]), "/nonexistent");
  std::vector<Descriptor> files;
  for (int i = 2; i < argc; ++i) files.push_back(openForReading(argv[i]));
  std::array<char, 8192> buffer{};
  double ours = 0, bare = 0;
  for (int round = -kWarmUp; round < kRounds; ++round) {
    if (round == 0) ours = bare = 0;
    ours += cpuSecondsOf([&] { tree.sample(cgroup::Moment::now()); });
    bare += cpuSecondsOf([&] {
      for (const Descriptor& file : files) {
        if (pread(file.get(), buffer.data(), buffer.size(), 0) <= 0) std::abort();
      }
    });
  }
  fmt::print("{} {}\n", ours / kRounds, bare / kRounds);
}
