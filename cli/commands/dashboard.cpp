#include <atomic>
#include <csignal>
#include <thread>

#include "aggregator/api/messages/answer.h"
#include "cli/commands/command.h"
#include "cli/dashboard/browser.h"
#include "cli/dashboard/contexts.h"
#include "cli/dashboard/front.h"
#include "cli/dashboard/relay.h"
#include "cli/dashboard/standalone.h"

namespace allot::cli {
namespace {

struct DashboardBackend {
  http::Handler api;
  std::string description;
  bool limited = false;  ///< The user may not see all nodes and pods.
};

/// It asks first, so that a fault shows in the terminal and not only on the page.
DashboardBackend backendOfAggregator(std::unique_ptr<Aggregator> aggregator) {
  const http::Response response = aggregator->send({.target = "/api/v1/whoami"}, http::kClientTimeout);
  if (!response.ok()) throw http::errorOf(response);
  const std::string name = aggregator->name();
  if (!response.body.starts_with(api::kTextBeforeItems)) fail(Fault::Unreachable, "{} is not an aggregator", name);
  json::Parser parser;
  const json::Value caller = parser.parse(response.body)["items"].items().at(0);
  return {relayTo(std::move(aggregator)), fmt::format("{}, as {}", name, caller["name"].text()),
          caller["role"].text() == "limited"};
}

std::optional<DashboardBackend> backendOfInstalled(const std::shared_ptr<kube::Cluster>& cluster) {
  std::unique_ptr<Aggregator> installed;
  bool found = false;
  try {
    installed = findInstalledAggregator(cluster);
    found = installed != nullptr;
    if (found) return backendOfAggregator(std::move(installed));
  } catch (const Error& error) {
    if (!found && error.cause().reason != kRecordUnreadable) throw;
    fmt::print(stderr, "note: {}\n", printable(noteOfFallback(error)));
  }
  return std::nullopt;
}

DashboardBackend chooseBackend(Destination destination, const Options& options) {
  if (destination.isThisHost) {
    return within("with no kubeconfig, -f or --server",
                  [&] { return backendOfAggregator(std::move(destination.aggregator)); });
  }
  if (destination.aggregator) return backendOfAggregator(std::move(destination.aggregator));
  if (!destination.cluster) return {answerFromFiles(options), "the files, as they are now"};
  if (mayUseInstalledAggregator(options)) {
    if (auto backend = backendOfInstalled(destination.cluster)) return std::move(*backend);
  }
  const std::string description =
      fmt::format("the cluster at {}, with no aggregator: history begins now, and kills come only from pod status",
                  destination.cluster->config().server.url());
  if (maySeeWholeCluster(destination.cluster)) return {answerFromCluster(destination.cluster, options), description};
  return {answerFromNamespaces(destination.cluster), description, true};
}

std::atomic<bool> interrupted = false;

/// StopSignal would have to come before the first thread, and Ctrl-C could then not end a long start.
void catchInterrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, [](int /*number*/) { interrupted = true; });
  std::signal(SIGPIPE, SIG_IGN);
}

uint16_t parsePort(const std::string& text) {
  const std::optional<int64_t> port = text.empty() ? 0 : parseInteger(text);
  if (!port || *port < 0 || *port > 65535) refuse("--port: {} must be a number up to 65535", quote(text));
  return static_cast<uint16_t>(*port);
}

void showLink(const std::string& link, Output output) {
  const auto item = [&](json::Writer& out) { out.object([&] { out.field("url", link); }); };
  const auto text = [&](const json::Value& /*items*/, const Terminal& /*terminal*/) { return link + "\n"; };
  show(api::answerText(item, {}), {text, {"url"}}, output);
}

}  // namespace

void addDashboard(Commands& commands) {
  Command& command = commands.add("dashboard", "Open the dashboard in a browser, signed in, until Ctrl-C");
  const std::string& portText = command.text("--port", "The port on 127.0.0.1 [any free one]");
  const bool& noBrowser = command.toggle("--no-browser", "Only print the link");
  command.run = [&] {
    const Options& options = command.options;
    const uint16_t port = parsePort(portText);
    Destination destination = chooseDestination(options);
    const std::string ownNamespace = destination.cluster ? destination.cluster->config().ns : "";
    const std::string context = destination.cluster ? destination.cluster->config().context : "";
    const DashboardBackend backend = chooseBackend(std::move(destination), options);
    const std::string ns = options.ns.empty() && backend.limited ? ownNamespace : options.ns;

    catchInterrupts();
    const auto open = [&options](const std::string& name) {
      Options other = options;
      other.kube.context = name;
      return chooseBackend(chooseDestination(other), other).api;
    };
    const auto contexts = context.empty() ? std::vector<std::string>() : kube::contextNames(options.kube);
    const DashboardFront front(port, withContexts(contexts, context, backend.api, open));
    const std::string link = front.linkTo(ns.empty() ? "/" : "/namespaces/" + http::escape(ns));
    fmt::print(stderr, "Showing {}.\nWhoever has this link acts as you, until you press Ctrl-C:\n",
               printable(backend.description));
    showLink(link, options.output);
    std::optional<BrowserLaunch> browser;
    try {
      if (!noBrowser) browser.emplace(link);
    } catch (const Error& error) {
      fmt::print(stderr, "note: open the link yourself: {}\n", printable(error.what()));
    }
    while (!interrupted) std::this_thread::sleep_for(100ms);
    return kExitYes;
  };
}

}  // namespace allot::cli
