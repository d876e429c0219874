#include "shared/kube/exec_plugin.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>

#include "shared/base/cancellation.h"
#include "shared/base/file.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::kube {
namespace {

constexpr Duration kLoginTimeout = 3min;  // Time for a person to log in through a browser.

bool getsTerminal(const ExecPlugin& plugin) {
  if (plugin.interactiveMode == ExecPlugin::InteractiveMode::Never) return false;
  if (isatty(STDIN_FILENO) != 0) return true;
  if (plugin.interactiveMode == ExecPlugin::InteractiveMode::Always)
    fail(Fault::Unauthorized, "its interactiveMode is Always, but standard input is not a terminal");
  return false;
}

std::string execInfo(const ExecPlugin& plugin, bool interactive) {
  return json::objectText([&](json::Writer& out) {
    out.field("kind", "ExecCredential");
    out.field("apiVersion", plugin.apiVersion);
    out.key("spec").object([&] {
      if (!plugin.clusterInfo.empty()) out.key("cluster").raw(plugin.clusterInfo);
      out.field("interactive", interactive);
    });
  });
}

/// This process's environment, with the variables in `added` added or replaced.
std::vector<std::string> environmentWith(const std::vector<std::string>& added) {
  const auto nameIn = [](std::string_view entry) { return std::string(entry.substr(0, entry.find('='))); };
  ByName<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) all[nameIn(*entry)] = *entry;
  for (const auto& entry : added) all[nameIn(entry)] = entry;
  std::vector<std::string> merged;
  merged.reserve(all.size());
  for (const auto& entry : all) merged.push_back(entry.second);
  return merged;
}

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

std::vector<std::string> splitLines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.emplace_back(trim(line));
  return lines;
}

pid_t spawn(ExecPlugin plugin, bool interactive, int output) {
  plugin.environment.push_back("KUBERNETES_EXEC_INFO=" + execInfo(plugin, interactive));
  plugin.environment = environmentWith(plugin.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  // Our standard input may hold manifests.
  if (!interactive) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;  // The daemons block the signals that stop them, and a child would inherit that.
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, plugin.command[0].c_str(), &actions, &attributes,
                                 pointersTo(plugin.command).data(), pointersTo(plugin.environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error == ENOENT && !plugin.installHint.empty())
    fail(Fault::Unauthorized, "{}. {}", systemError(), join(splitLines(plugin.installHint), " "));
  if (error != 0) fail(Fault::Unauthorized, "{}", systemError());
  return child;
}

std::string outputOf(const ExecPlugin& plugin, const std::stop_token& stop) {
  const bool interactive = getsTerminal(plugin);
  static std::mutex terminal;  // The plugins of several contexts take turns at it.
  std::unique_lock turn(terminal, std::defer_lock);
  if (interactive) turn.lock();

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(Fault::Internal, "{}", systemError());
  const Descriptor input(ends[0]);
  const pid_t child = spawn(plugin, interactive, Descriptor(ends[1]).get());

  std::string output;
  bool ended = false;
  const Time deadline = now() + kLoginTimeout;
  const auto isWanted = [&] { return !stop.stop_requested() && !currentCancellation().stop_requested(); };
  while (!ended && now() < deadline && isWanted() && output.size() < kMebibyte) {
    pollfd waiting{input.get(), POLLIN, 0};
    if (poll(&waiting, 1, 200) <= 0) continue;
    std::array<char, 4096> piece{};
    const ssize_t got = read(input.get(), piece.data(), piece.size());
    ended = got <= 0;
    if (!ended) output.append(piece.data(), static_cast<size_t>(got));
  }
  if (!ended) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  throwIfCancelled();
  if (!ended) fail(Fault::Unauthorized, "gave no credential within {}", formatDuration(kLoginTimeout));
  if (status != 0) fail(Fault::Unauthorized, "failed with status {}", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
  return output;
}

}  // namespace

Credential runExecPlugin(const Config& config, const std::stop_token& stop) {
  return within("the credential plugin " + config.exec->command[0], [&] {
    json::Parser parser;
    const json::Value status = parser.parse(outputOf(*config.exec, stop))["status"];
    Credential credential{status["token"].string(), status["clientCertificateData"].string(),
                          status["clientKeyData"].string(), status["expirationTimestamp"].time().value_or(Time::max())};
    if (credential.token.empty() && credential.certificate.empty()) status.fail("has neither token nor certificate");
    if (credential.certificate.empty() != credential.key.empty())
      status.fail("must have both clientCertificateData and clientKeyData, or neither");
    return credential;
  });
}

}  // namespace allot::kube
