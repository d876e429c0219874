#include "agent/loop/run.h"
#include "shared/program/process.h"

int main(int argc, char** argv) {
  using namespace allot;
  return runProgram("allot-agent", [&] {
    raiseOpenFileLimit();
    if (const auto settings = agent::readSettings(argc, argv)) {
      settings->once ? agent::printOneReport(*settings) : agent::run(*settings);
    }
    return kExitYes;
  });
}
