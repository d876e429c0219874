#include "cli/commands/command.h"

int main(int argc, char** argv) {
  using namespace allot::cli;
  return allot::runProgram("allot", [&] {
    Commands commands;
    for (const auto add :
         {addNodes,       addCluster,   addPods,      addNamespaces, addWorkloads, addCgroups,  addHistory, addDiff,
          addUsage,       addRecommend, addResizes,   addSlow,       addUnused,    addNotify,   addBackup,  addVerify,
          addOoms,        addFindings,  addResource,  addPlace,      addPlan,      addCost,     addPrices,  addWhy,
          addPolicies,    addDomains,   addDecisions, addRelease,    addCron,      addForecast, addFirings, addCheck,
          addCertificate, addCleanup,   addDashboard, addDoctor}) {
      add(commands);
    }
    return commands.run(argc, argv);
  });
}
