// Runs the recommender's rule on series from standard input, for tests/bench/sizing.py.
//
// The arguments are cautions. Each line in is one series: pairs of millicores and bytes, five minutes apart. Each line
// out has the CPU request, the memory request and the memory limit for each caution.

#include <iostream>
#include <span>
#include <sstream>

#include "core/sizing/estimate.h"

int main(int argc, char** argv) {
  using namespace allot;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream samples(line);
    UsageHistory history{.first = Time(), .last = Time()};
    for (Amount cpu, memory; samples >> cpu.value >> memory.value; history.last += 5min) {
      DailyUsage sample{.observed = 5min, .cpuPeak = cpu, .memoryPeak = memory};
      sample.cpu.add(cpu);
      sample.memory.add(memory);
      history.days[floorTo(history.last, 24h)].add(sample);
    }
    for (const char* argument : std::span(argv, argc).subspan(1)) {
      const double caution = std::stod(argument);
      const Estimate memory = estimateMemory(history, caution);
      std::cout << estimateCpu(history, caution).request.value << ' ' << memory.request.value << ' '
                << memory.limit.value << ' ';
    }
    std::cout << '\n';
  }
}
