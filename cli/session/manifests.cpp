#include "cli/session/manifests.h"

#include "aggregator/cluster/files/input.h"
#include "shared/base/error.h"
#include "shared/json/outline.h"

namespace allot::cli {
namespace {

/// JSON documents may follow each other with nothing between, which YAML's may not.
std::string asYaml(std::string_view text) {
  std::string documents;
  try {
    for (std::string_view rest = trim(text); !rest.empty(); rest = trim(rest))
      documents += fmt::format("\n---\n{}", json::takeDocument(rest).source);
    return documents;
  } catch (const Error&) {
    return std::string(text);
  }
}

}  // namespace

std::vector<ManifestFile> readManifestFiles(const std::vector<std::string>& paths) {
  std::vector<ManifestFile> files;
  for (const auto& path : expandFolders(paths)) {
    within(nameOfInput(path), [&] {
      const Input input(path);
      files.push_back({nameOfInput(path), std::string(input.text()), readDocuments(input.text(), "default")});
    });
  }
  return files;
}

std::string joinFiles(const std::vector<ManifestFile>& files) {
  if (files.size() == 1) return files[0].text;
  std::string all;
  for (const ManifestFile& file : files) all += "\n---\n" + asYaml(file.text);
  return all;
}

}  // namespace allot::cli
