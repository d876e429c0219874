#include "aggregator/cluster/files/files.h"

#include <unordered_map>

#include "aggregator/cluster/files/collection.h"
#include "aggregator/cluster/files/input.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {

void loadFiles(const std::vector<std::string>& paths, Caches& caches, const Progress& progress, SpecSink* specs) {
  Collection collection;
  std::deque<Spec> read;
  bool any = false;
  for (const auto& path : expandFolders(paths)) {
    const std::string name = nameOfInput(path);
    if (progress) progress(name);
    within(name, [&] {
      Documents documents = readDocuments(Input(path).text(), "default", progress, specs != nullptr);
      std::ranges::move(documents.specs, std::back_inserter(read));
      any = any || documents.count > 0;
      for (Notice& notice : documents.notices) collection.warn(name, std::move(notice));
      for (Manifest& manifest : documents.objects) collection.add(std::move(manifest), name);
    });
  }
  if (!any)
    collection.warn(join(paths, ", "), {notice::kInputIncomplete, std::nullopt,
                                        "the input is empty; did the command that wrote it fail?"});
  collection.moveInto(caches);
  if (specs == nullptr) return;
  std::unordered_map<size_t, int> seen;  // An object may be given twice, and both are read again.
  specs->listBegan(kFromFiles);
  for (; !read.empty(); read.pop_front()) {
    read.front().key += fmt::format(" {}", seen[std::hash<std::string>()(read.front().key)]++);
    specs->note(kFromFiles, std::move(read.front()));
  }
  specs->listEnded(kFromFiles);
}

}  // namespace allot
