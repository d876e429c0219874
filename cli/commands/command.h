#pragma once

#include <list>

#include "cli/print/cells.h"
#include "cli/session/view.h"
#include "shared/kube/client.h"
#include "shared/program/process.h"

namespace allot::cli {

/// One command: its flags, most of which only fill in the query of its route, and what it does.
class Command {
 public:
  Command(std::string ownName, Flags& own, const Options& common)
      : commandName(std::move(ownName)), flags(own), options(common) {}

  /// A flag whose value becomes the query parameter `name`.
  void parameter(const std::string& names, const std::string& name, const std::string& help);
  /// The same for a flag that names things to check: each of its values is sent.
  const std::vector<std::string>& repeatedParameter(const std::string& names, const std::string& name,
                                                    const std::string& help);
  /// A flag that the command reads itself.
  const std::string& text(const std::string& names, const std::string& help);
  const bool& toggle(const std::string& names, const std::string& help);

  void addSelector(std::string_view what);
  void addPaging();
  void addRange();
  void addAt();
  /// Only an aggregator knows the past.
  bool isPast() const { return query.contains("at"); }

  enum class Scope {
    Nodes,       ///< Only -n narrows it to a namespace.
    Pods,        ///< Without -n or -A, it shows the kubeconfig's namespace, as kubectl does.
    Aggregator,  ///< Like Nodes, but only an aggregator can answer.
  };
  /// Makes it a plain view of `path`, with --at and --watch.
  void serve(std::string path, Scope scope, View view);

  /// `path` with the query so far and -n.
  std::string target(std::string_view path) const;

  /// For a command that works on a cluster itself, with no route. Throws where there is none.
  std::shared_ptr<kube::Cluster> cluster() const;

  /// Puts the values of the repeated parameters into `query`, once the command line is parsed.
  void collectRepeatedParameters();

  const std::string commandName;  ///< With its parent's in front, as in "plan room".
  Flags& flags;
  const Options& options;
  http::Query query;
  std::function<int()> run;

 private:
  ByName<std::vector<std::string>> repeated_;
  std::list<std::string> texts_;
  std::list<bool> toggles_;
};

class Commands {
 public:
  Commands();
  /// Adds a subcommand of `parent`, or a top-level command if that is null.
  Command& add(const std::string& name, const std::string& description, const std::vector<std::string>& aliases = {},
               Command* parent = nullptr);
  int run(int argc, const char* const* argv);

 private:
  Flags flags_;
  Options options_;
  std::list<Command> commands_;
};

/// It follows the answer's `verdict`, or `fits` where an older aggregator gives none.
ExitCode exitCodeOf(const std::string& body);

/// "node/NAME", "pod/NAMESPACE/NAME", "deployment/NAME" and the like, as kubectl names things.
void setSubject(http::Query& query, const std::string& subject);

void addNodes(Commands& commands);
void addCluster(Commands& commands);
void addPods(Commands& commands);
void addNamespaces(Commands& commands);
void addWorkloads(Commands& commands);
void addCgroups(Commands& commands);
void addHistory(Commands& commands);
void addDiff(Commands& commands);
void addUsage(Commands& commands);
void addRecommend(Commands& commands);
void addResizes(Commands& commands);
void addSlow(Commands& commands);
void addUnused(Commands& commands);
void addNotify(Commands& commands);
void addBackup(Commands& commands);
void addVerify(Commands& commands);
void addOoms(Commands& commands);
void addFindings(Commands& commands);
void addResource(Commands& commands);
void addPlace(Commands& commands);
void addPlan(Commands& commands);
void addCost(Commands& commands);
void addPrices(Commands& commands);
void addWhy(Commands& commands);
void addPolicies(Commands& commands);
void addDomains(Commands& commands);
void addDecisions(Commands& commands);
void addRelease(Commands& commands);
void addCleanup(Commands& commands);
void addCertificate(Commands& commands);
void addCheck(Commands& commands);
void addCron(Commands& commands);
void addForecast(Commands& commands);
void addFirings(Commands& commands);
void addDashboard(Commands& commands);
void addDoctor(Commands& commands);

}  // namespace allot::cli
