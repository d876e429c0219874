#include "cli/session/kustomize.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <optional>
#include <vector>

#include "aggregator/cluster/files/input.h"
#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/text.h"

namespace allot::cli {
namespace {

struct FinishedProgram {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// A program can fill it with any amount while nobody reads, which a pipe would not allow.
Descriptor fileForOutput() {
  Descriptor file = openTemporaryFile();
  if (!file) fail(Fault::Internal, "can't make a temporary file: {}; set TMPDIR", systemError());
  return file;
}

std::string contentOf(const Descriptor& file) {
  lseek(file.get(), 0, SEEK_SET);
  return readAll(file.get(), kMaxInputSize);
}

/// Runs a program from the PATH, with no shell. Empty if there is no such program.
std::optional<FinishedProgram> runToEnd(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  const Descriptor output = fileForOutput();
  const Descriptor errors = fileForOutput();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Our own standard input may hold manifests.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  errno = error;
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) refuse("can't run {}: {}", command[0], systemError());
  return FinishedProgram{.succeeded = status == 0, .output = contentOf(output), .errors = contentOf(errors)};
}

}  // namespace

std::string renderKustomization(const std::string& folder) {
  if (!isDirectory(folder)) refuse("is no folder; give the one that holds the kustomization.yaml");
  // Otherwise the program could take the name for a flag, or for a repository to fetch.
  const std::string path = folder.starts_with('/') ? folder : "./" + folder;
  for (const auto& [program, verb] : {std::pair("kubectl", "kustomize"), std::pair("kustomize", "build")}) {
    std::optional<FinishedProgram> finished = runToEnd({program, verb, path});
    if (!finished) continue;
    const std::vector<std::string_view> lines = split(finished->errors, '\n');
    if (!finished->succeeded) {
      refuse("`{} {}` failed: {}", program, verb,
             lines.empty() ? "it gave no reason" : join({lines.begin(), lines.end()}, " "));
    }
    for (const std::string_view line : lines) fmt::print(stderr, "warning: {}: {}\n", program, printable(line));
    return std::move(finished->output);
  }
  refuse("rendering it takes kubectl or kustomize, and neither is on the PATH");
}

}  // namespace allot::cli
