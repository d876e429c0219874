#include "cli/dashboard/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/text.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems' headers declare it.

namespace allot::cli {
namespace {

std::string browserProgram() {
  const std::string chosen = environment("BROWSER");
  if (const std::vector<std::string_view> programs = split(chosen, ':'); !programs.empty())
    return std::string(programs.front());
#ifdef __APPLE__
  return "open";
#else
  if (environment("DISPLAY").empty() && environment("WAYLAND_DISPLAY").empty()) refuse("there is no display");
  return "xdg-open";
#endif
}

/// The program gets a process group of its own, so that Ctrl-C here doesn't close a browser that it has started.
void startDetached(std::string program, std::string argument) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) refuse("can't run {}: {}", program, systemError());
}

std::string makePrivateFolder() {
  const std::string temporary = environment("TMPDIR");
  std::string path = (temporary.empty() ? "/tmp" : temporary) + "/allot-dashboard-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) refuse("{}: {}", path, systemError());
  return path;
}

}  // namespace

BrowserLaunch::BrowserLaunch(const std::string& link) {
  const std::string program = browserProgram();
  folder_ = makePrivateFolder();
  try {
    const std::string page = folder_ + "/open.html";
    replaceFile(page, fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0; url={}">)", link),
                Durability::Cached);
    startDetached(program, page);
  } catch (const Error&) {
    removeFolder();
    throw;
  }
}

BrowserLaunch::~BrowserLaunch() { removeFolder(); }

void BrowserLaunch::removeFolder() const {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace allot::cli
