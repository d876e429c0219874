#include "aggregator/cluster/files/folders.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "aggregator/cluster/files/input.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"
#include "shared/base/file.h"

namespace allot {
namespace {

constexpr std::string_view kKustomizationNames[] = {"kustomization.yaml", "kustomization.yml", "Kustomization"};

bool endsWithOneOf(std::string_view name, std::initializer_list<std::string_view> endings) {
  const std::string lower = lowercase(name);
  return std::ranges::any_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); });
}

bool hasManifestExtension(std::string_view name) { return endsWithOneOf(name, {".yaml", ".yml", ".json"}); }

/// Whether the name says that the file is not meant to be applied.
bool isSetAside(std::string_view name) {
  return endsWithOneOf(name, {"~", ".bak", ".orig", ".old", ".disabled", ".example", ".sample"});
}

bool isKustomizationFile(std::string_view path) {
  const std::string name = std::filesystem::path(path).filename();
  return std::ranges::count(kKustomizationNames, name) > 0;
}

std::string pathIn(const std::string& folder, const std::string& name) {
  return folder + (folder.ends_with('/') ? "" : "/") + name;
}

std::string canonicalPath(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

/// The first lines of a regular file. Anything else, such as a pipe, could block.
std::string beginningOf(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  const Descriptor file = openForReading(path);
  std::array<char, 16384> buffer{};
  const ssize_t size = file ? read(file.get(), buffer.data(), buffer.size()) : 0;
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

/// A page or a script that only quotes a manifest doesn't begin like one.
bool looksLikeManifest(const std::string& path) {
  if (endsWithOneOf(path, {".yaml.gz", ".yml.gz", ".json.gz"})) return true;
  if (endsWithOneOf(path, {".log", "/logs.txt"})) return false;
  const std::string text = beginningOf(path);
  if (!contains(text, "apiVersion") || !contains(text, "kind") || !contains(text, "metadata")) return false;
  for (const std::string_view untrimmed : split(text, '\n')) {
    const std::string_view line = trim(untrimmed);
    if (line.empty() || line.starts_with('#') || line.starts_with("---")) continue;
    constexpr std::string_view kFirstWords[] = {"apiVersion:", "kind:", "metadata:", "spec:", "items:", "{"};
    return std::ranges::any_of(kFirstWords, [&](std::string_view word) { return line.starts_with(word); });
  }
  return false;
}

bool holdsManifests(const std::string& folder) {
  return std::ranges::any_of(listDirectory(folder), [&](const DirectoryEntry& entry) {
    const std::string path = pathIn(folder, entry.name);
    if (entry.isDirectory) return holdsManifests(path);
    return isKustomizationFile(path) || (hasManifestExtension(path) && looksLikeManifest(path));
  });
}

class FolderWalk {
 public:
  void addPath(const std::string& path) {
    if (path != "-" && isDirectory(path)) return addNamedFolder(path);
    if (isKustomizationFile(path) && exists(path)) return noteKustomization(parentOf(path));
    read_.insert(canonicalPath(path));
    found_.files.push_back({.path = path});
  }

  InputFiles finish() {
    for (const PassedOver& it : passedOver_) {
      if (read_.contains(canonicalPath(it.path))) continue;
      found_.notices.push_back({isSetAside(it.path) ? notice::kDocumentSkipped : notice::kInputIncomplete, std::nullopt,
                                fmt::format("{}: is not read, because {}", it.path, it.why)});
    }
    return std::move(found_);
  }

 private:
  struct PassedOver {
    std::string path;
    std::string_view why;
  };

  void addNamedFolder(const std::string& folder) {
    const size_t filesBefore = found_.files.size();
    const size_t noticesBefore = found_.notices.size();
    addFolder(folder, false);
    if (found_.files.size() > filesBefore || found_.notices.size() > noticesBefore) return;
    found_.emptyFolders.push_back(folder);
    noteGap(folder + ": the folder holds no .yaml, .yml or .json file");
  }

  void addFolder(const std::string& folder, bool inKustomization) {
    if (access(folder.c_str(), R_OK | X_OK) != 0) return noteGap(folder + ": is not read: " + systemError());
    read_.insert(canonicalPath(folder));
    const std::vector<DirectoryEntry> entries = listDirectory(folder);
    if (!inKustomization && std::ranges::any_of(entries, isKustomizationFile, &DirectoryEntry::name)) {
      noteKustomization(folder);
      inKustomization = true;
    }
    for (const DirectoryEntry& entry : entries) {
      // Kubernetes keeps a mounted volume's files in folders such as "..data", and links to each from the top.
      if (entry.name == ".git" || entry.name.starts_with("..") || isKustomizationFile(entry.name)) continue;
      addEntry(pathIn(folder, entry.name), entry, inKustomization);
    }
  }

  void addEntry(const std::string& path, const DirectoryEntry& entry, bool inKustomization) {
    const bool isHidden = entry.name.starts_with('.');
    if (entry.isDirectory && !isHidden) return addFolder(path, inKustomization);
    if (isDirectory(path)) {
      if (holdsManifests(path)) passedOver_.push_back({path, isHidden ? "it is hidden" : "it is a link to a folder"});
    } else if (hasManifestExtension(entry.name) && !isHidden) {
      found_.files.push_back({.path = path, .inFolder = true, .inKustomization = inKustomization});
    } else if (looksLikeManifest(path)) {
      passedOver_.push_back({path, isHidden ? "it is hidden" : "its name doesn't end in .yaml, .yml or .json"});
    }
  }

  void noteKustomization(const std::string& folder) {
    noteGap(fmt::format("{0}: is a kustomization, which must be rendered first: give it as -k {0}", folder));
  }

  void noteGap(std::string text) {
    found_.notices.push_back({notice::kInputIncomplete, std::nullopt, std::move(text)});
  }

  InputFiles found_;
  std::set<std::string> read_;  ///< The folders and the named files. What another path leads to is not passed over.
  std::vector<PassedOver> passedOver_;
};

}  // namespace

InputFiles expandFolders(const std::vector<std::string>& paths) {
  FolderWalk walk;
  for (const std::string& path : paths) walk.addPath(path);
  return walk.finish();
}

void refuseEmptyFolders(const InputFiles& input) {
  if (!input.emptyFolders.empty()) refuse("{}: the folder holds no .yaml, .yml or .json file", input.emptyFolders[0]);
}

std::optional<Notice> noticeIfEmpty(const InputFile& file, std::string_view text, const Documents& documents) {
  // In a folder, a file of only comments is one whose objects were switched off.
  const bool isEmpty = file.inFolder ? trim(text).empty() : documents.count == 0;
  return isEmpty ? std::optional(noticeOfEmptyInput(nameOfInput(file.path))) : std::nullopt;
}

Notice noticeOfEmptyInput(const std::string& name) {
  return {notice::kInputIncomplete, std::nullopt, name + ": the input is empty; did the command that wrote it fail?"};
}

}  // namespace allot
