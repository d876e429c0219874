#include "aggregator/store/sqlite/backup.h"

#include <cstdio>
#include <filesystem>

#include "aggregator/store/maintenance/verify.h"
#include "cli/commands/command.h"
#include "shared/base/partial_file.h"

namespace allot::cli {
namespace {

void download(const Options& options, const std::string& path) {
  writeViaPartialFile(path, [&](const Descriptor& file, const std::string& partial) {
    Source(options, true).download({.target = "/api/v1/backup"}, [&](std::string_view piece) {
      if (!writeAll(file.get(), piece)) refuse("{}: {}", partial, systemError());
    });
    history::verifyCopy(partial);
  });
}

void copyFromFile(const std::string& db, const std::string& path) {
  const std::string unchecked = path + ".unchecked";
  history::copyHistory(db, unchecked);
  history::verifyCopy(unchecked);
  if (std::rename(unchecked.c_str(), path.c_str()) != 0) refuse("{}: {}", path, systemError());
}

}  // namespace

void addBackup(Commands& commands) {
  Command& command = commands.add("backup", "Copy the history as it is at one moment, while the aggregator runs");
  const std::string& path = command.text("FILE", "Where the copy goes; it must not exist");
  const std::string& db = command.text("--db", "Read this history file, and ask no aggregator");
  command.run = [&] {
    if (path.empty()) refuse("give the file to write");
    if (exists(path)) refuse("{} exists already", path);
    try {
      db.empty() ? download(command.options, path) : copyFromFile(db, path);
    } catch (const history::Damaged& damaged) {
      const std::string file = db.empty() ? "FILE" : db;
      throw damaged.withMessage(
          fmt::format("no backup was made, because the history file is damaged ({}); to copy what is whole, run this "
                      "where the file is: allot verify {} --salvage NEW-FILE",
                      damaged.what(), file));
    }
    std::error_code unknown;
    const Bytes size(static_cast<int64_t>(std::filesystem::file_size(path, unknown)));
    fmt::print(stderr, "Wrote {} to {}.\n", display(size), printable(path));
    return kExitYes;
  };
}

}  // namespace allot::cli
