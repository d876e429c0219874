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
  Command(Flags& own, const Options& common) : flags(own), options(common) {}

  /// A flag whose value becomes the query parameter `name`.
  void parameter(const std::string& names, const std::string& name, const std::string& help);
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

  Flags& flags;
  const Options& options;
  http::Query query;
  std::function<int()> run;

 private:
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

/// Yes if the answer's `fits` is true, and otherwise no.
ExitCode exitCodeOf(const std::string& body);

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
void addBackup(Commands& commands);
void addOoms(Commands& commands);
void addFindings(Commands& commands);
void addResource(Commands& commands);
void addPlace(Commands& commands);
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

}  // namespace allot::cli
