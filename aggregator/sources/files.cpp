#include "aggregator/sources/files.h"

#include "aggregator/sources/collection.h"
#include "aggregator/sources/input.h"
#include "shared/base/error.h"

namespace allot {

void loadFiles(const std::vector<std::string>& paths, State& state, const Progress& progress) {
  Collection collection;
  bool any = false;
  for (const auto& path : expandFolders(paths)) {
    const std::string name = nameOfInput(path);
    if (progress) progress(name);
    within(name, [&] {
      Documents documents = readDocuments(Input(path).text(), "default", progress);
      any = any || documents.count > 0;
      for (const auto& warning : documents.warnings) collection.warn(fmt::format("{}: {}", name, warning));
      for (Manifest& manifest : documents.objects) collection.add(std::move(manifest), name);
    });
  }
  if (!any)
    collection.warn(fmt::format("{}: the input is empty; did the command that wrote it fail?", join(paths, ", ")));
  collection.moveInto(state);
}

}  // namespace allot
