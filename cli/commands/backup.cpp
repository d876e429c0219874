#include "aggregator/store/sqlite/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "cli/commands/command.h"

namespace allot::cli {
namespace {

void download(const Options& options, const std::string& path) {
  const std::string partial = path + ".partial";
  std::remove(partial.c_str());
  const Descriptor file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) refuse("{}: {}", partial, systemError());
  try {
    Source(options, true).download({.target = "/api/v1/backup"}, [&](std::string_view piece) {
      while (!piece.empty()) {
        const ssize_t written = ::write(file.get(), piece.data(), piece.size());
        if (written <= 0) refuse("{}: {}", partial, systemError());
        piece.remove_prefix(static_cast<size_t>(written));
      }
    });
    if (fsync(file.get()) != 0) refuse("{}: {}", partial, systemError());
    history::checkCopy(partial);
    if (std::rename(partial.c_str(), path.c_str()) != 0) refuse("{}: {}", path, systemError());
  } catch (const Error&) {
    std::remove(partial.c_str());
    throw;
  }
}

}  // namespace

void addBackup(Commands& commands) {
  Command& command = commands.add("backup", "Copy the history as it is at one moment, while the aggregator runs");
  const std::string& path = command.text("FILE", "Where the copy goes; it must not exist");
  const std::string& db = command.text("--db", "Read this history file, and ask no aggregator");
  command.run = [&] {
    if (path.empty()) refuse("give the file to write");
    if (exists(path)) refuse("{} exists already", path);
    if (db.empty()) {
      download(command.options, path);
    } else {
      history::copyHistory(db, path);
    }
    std::error_code unknown;
    const Bytes size(static_cast<int64_t>(std::filesystem::file_size(path, unknown)));
    fmt::print(stderr, "Wrote {} to {}.\n", display(size), printable(path));
    return kExitYes;
  };
}

}  // namespace allot::cli
