#include "aggregator/cluster/files/files.h"

#include <unordered_map>

#include "aggregator/cluster/files/collection.h"
#include "aggregator/cluster/files/input.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

void sendSpecs(std::deque<Spec> specs, SpecSink& sink) {
  // An object may be given twice, and a replay must read both. So each key ends with the number of its occurrence.
  std::unordered_map<size_t, int> occurrences;
  sink.listBegan(kFromFiles);
  for (; !specs.empty(); specs.pop_front()) {
    Spec& spec = specs.front();
    int& occurrence = occurrences[std::hash<std::string>()(spec.key)];
    spec.key += fmt::format(" {}", occurrence);
    ++occurrence;
    sink.note(kFromFiles, std::move(spec));
  }
  sink.listEnded(kFromFiles);
}

}  // namespace

void loadFiles(const std::vector<std::string>& paths, Caches& caches, const Progress& progress, SpecSink* specs) {
  Collection collection;
  std::deque<Spec> read;
  bool anyDocument = false;
  for (const auto& path : expandFolders(paths)) {
    const std::string name = nameOfInput(path);
    if (progress) progress(name);
    within(name, [&] {
      Documents documents = readDocuments(Input(path).text(), "default", progress, specs != nullptr);
      std::ranges::move(documents.specs, std::back_inserter(read));
      if (documents.count > 0) anyDocument = true;
      for (Notice& notice : documents.notices) collection.warn(name, std::move(notice));
      for (Manifest& manifest : documents.objects) collection.add(std::move(manifest), name);
    });
  }
  if (!anyDocument)
    collection.warn(join(paths, ", "), {notice::kInputIncomplete, std::nullopt,
                                        "the input is empty; did the command that wrote it fail?"});
  collection.moveInto(caches);
  if (specs != nullptr) sendSpecs(std::move(read), *specs);
}

}  // namespace allot
