#pragma once

#include <string>
#include <vector>

#include "aggregator/cluster/files/folders.h"

namespace allot::cli {

/// The files that `paths` lead to, followed by each of `kustomizations` as it renders.
InputFiles findInput(const std::vector<std::string>& paths, const std::vector<std::string>& kustomizations);

/// A file that is sent to a route.
struct ManifestFile {
  std::string name;
  std::string text;
  Documents documents;
};

/// Reads a file or "-" here first, so that an error names its file.
ManifestFile readManifestFile(const InputFile& file);
/// The gaps that the files show by themselves, such as a kind that Allot doesn't know. Each names its file.
Notices gapsWithin(const std::vector<ManifestFile>& files);
/// The file of --prices. Throws unless it holds PriceLists, and nothing else.
ManifestFile readPricesFile(const std::string& path);
/// The file of --scheduler-config. Throws unless it holds one KubeSchedulerConfiguration.
ManifestFile readSchedulerConfigFile(const std::string& path);
/// All files as one stream of YAML documents.
std::string joinFiles(const std::vector<ManifestFile>& files);

}  // namespace allot::cli
