#pragma once

#include <optional>
#include <string>
#include <vector>

#include "aggregator/cluster/files/documents.h"

namespace allot {

struct InputFile {
  std::string path;
  std::optional<std::string> text;  ///< What a program has rendered. `path` then only names it.
  bool inFolder = false;            ///< It was found in a folder, and not named by the user.
  bool inKustomization = false;     ///< It may be a patch, which is no whole object.
};

struct InputFiles {
  std::vector<InputFile> files;
  std::vector<std::string> emptyFolders;
  Notices notices;  ///< What may be meant as input, but is not among `files`. Each names its path.
};

/// `paths`, with each folder replaced by the .yaml, .yml and .json files below it. Hidden files and links to folders
/// are not read, but get a notice if they lead to manifests. So do other manifests, kustomizations and empty folders.
InputFiles expandFolders(const std::vector<std::string>& paths);

/// For a command whose answer has no verdict to say that its input is missing.
void refuseEmptyFolders(const InputFiles& input);

/// A notice if `file`, whose content is `text`, is empty as if the command that wrote it had failed.
std::optional<Notice> noticeIfEmpty(const InputFile& file, std::string_view text, const Documents& documents);
Notice noticeOfEmptyInput(const std::string& name);

}  // namespace allot
