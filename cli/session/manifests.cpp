#include "cli/session/manifests.h"

#include "aggregator/cluster/files/input.h"
#include "aggregator/cluster/files/scheduler_config.h"
#include "cli/session/kustomize.h"
#include "core/model/kinds/price_list.h"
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

InputFiles findInput(const std::vector<std::string>& paths, const std::vector<std::string>& kustomizations) {
  InputFiles input = expandFolders(paths);
  for (const std::string& folder : kustomizations) {
    const std::string name = "-k " + folder;
    input.files.push_back({.path = name, .text = within(name, [&] { return renderKustomization(folder); })});
  }
  return input;
}

ManifestFile readManifestFile(const InputFile& file) {
  ManifestFile read{.name = nameOfInput(file.path)};
  within(read.name, [&] {
    read.text = file.text ? *file.text : std::string(Input(file.path).text());
    read.documents = readDocuments(read.text, "default");
  });
  return read;
}

Notices gapsWithin(const std::vector<ManifestFile>& files) {
  Notices gaps;
  for (const ManifestFile& file : files) {
    const auto addIfGap = [&](const Notice& it) {
      if (isGapInInput(it)) gaps.push_back({it.code, it.about, file.name + ": " + it.text});
    };
    for (const Notice& notice : file.documents.notices) addIfGap(notice);
    for (const Manifest& manifest : file.documents.objects) {
      const auto* skipped = std::get_if<Skipped>(&manifest);
      if (skipped != nullptr && skipped->notice) addIfGap(*skipped->notice);
    }
  }
  return gaps;
}

ManifestFile readPricesFile(const std::string& path) {
  return within("--prices", [&] {
    ManifestFile file = readManifestFile({.path = path});
    for (const Manifest& manifest : file.documents.objects) {
      if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}: {}", file.name, error);
      const auto* object = std::get_if<std::shared_ptr<Object>>(&manifest);
      const auto* skipped = std::get_if<Skipped>(&manifest);
      const bool isBlank = skipped != nullptr && skipped->description.empty();
      if (!isBlank && (object == nullptr || as<PriceList>(**object) == nullptr))
        refuse("{} must hold only PriceLists", file.name);
    }
    if (!file.documents.holdsObjects()) refuse("{} holds no PriceList", file.name);
    return file;
  });
}

ManifestFile readSchedulerConfigFile(const std::string& path) {
  return within("--scheduler-config", [&] {
    ManifestFile file = readManifestFile({.path = path});
    within(file.name, [&] { onlySchedulerConfigIn(file.documents); });
    return file;
  });
}

std::string joinFiles(const std::vector<ManifestFile>& files) {
  if (files.size() == 1) return files[0].text;
  std::string all;
  for (const ManifestFile& file : files) all += "\n---\n" + asYaml(file.text);
  return all;
}

}  // namespace allot::cli
