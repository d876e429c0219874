#include "aggregator/daemon/run.h"
#include "shared/program/process.h"

int main(int argc, char** argv) {
  using namespace allot;
  return runProgram("allot-aggregator", [&] {
    raiseOpenFileLimit();
    if (const auto settings = aggregator::readSettings(argc, argv)) aggregator::run(*settings);
    return kExitYes;
  });
}
