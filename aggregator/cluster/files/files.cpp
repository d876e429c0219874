#include "aggregator/cluster/files/files.h"

#include <algorithm>
#include <unordered_map>

#include "aggregator/cluster/files/collection.h"
#include "aggregator/cluster/files/input.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"
#include "shared/base/heap.h"
#include "shared/base/packed_texts.h"

namespace allot {
namespace {

/// Holds specs back until all files have been read without an error.
class WaitingSpecs {
 public:
  void add(const Spec& spec) {
    texts_.add(spec.kind + spec.key + spec.text);
    layouts_.push_back({spec.kind.size(), spec.key.size(), spec.since});
  }

  void sendTo(SpecSink& sink) {
    // An object may be given twice, and a replay must read both. So each key ends with the number of its occurrence.
    std::unordered_map<size_t, int> occurrences;
    auto layout = layouts_.begin();
    sink.listBegan(kFromFiles);
    texts_.drain([&](std::span<const std::string_view> texts) {
      for (const std::string_view text : texts) {
        const auto [kindSize, keySize, since] = *layout++;
        Spec spec{std::string(text.substr(0, kindSize)), std::string(text.substr(kindSize, keySize)),
                  std::string(text.substr(kindSize + keySize)), since};
        int& occurrence = occurrences[std::hash<std::string>()(spec.key)];
        spec.key += fmt::format(" {}", occurrence);
        ++occurrence;
        sink.note(kFromFiles, std::move(spec));
      }
    });
    sink.listEnded(kFromFiles);
  }

 private:
  /// A spec's kind, key and text are packed as one.
  struct Layout {
    size_t kindSize, keySize;
    std::optional<Time> since;
  };

  std::vector<Layout> layouts_;
  PackedTexts texts_;
};

/// Removes and returns the notices of skipped documents, along with the other notices of the text.
Notices takeNotices(Documents& documents) {
  Notices notices = std::exchange(documents.notices, {});
  for (Manifest& manifest : documents.objects) {
    auto* skipped = std::get_if<Skipped>(&manifest);
    if (skipped == nullptr || !skipped->notice) continue;
    Notice& notice = notices.emplace_back(std::move(*skipped->notice));
    skipped->notice.reset();
    if (!skipped->hasUid || notice.code != notice::kUnknownKind) continue;
    // It comes from a dump, which has its pods too.
    notice.code = notice::kDocumentSkipped;
    notice.text = fmt::format("{} is of a kind that Allot doesn't know, so only the pods that it has already count",
                              skipped->description);
  }
  return notices;
}

class InputLoader {
 public:
  InputLoader(const InputFiles& input, const Progress& progress, SpecSink* sink)
      : input_(input), progress_(progress), sink_(sink), gaps_(input.notices) {}

  void loadInto(Caches& caches) {
    for (const InputFile& file : input_.files) {
      const std::string name = nameOfInput(file.path);
      if (progress_) progress_(name);
      within(name, [&] { read(file, name); });
    }
    if (!anyObject_ && std::ranges::none_of(gaps_, isGapInInput) && !input_.files.empty())
      gaps_.push_back(noticeOfEmptyInput(nameOfInput(input_.files.front().path)));
    // A snapshot holds only the first hundred notices by key, and those that decide a verdict must be among them.
    std::stable_partition(gaps_.begin(), gaps_.end(), isGapInInput);
    for (size_t i = 0; i < gaps_.size(); ++i) caches.notices.set(fmt::format("0 input {:09}", i), gaps_[i]);
    collection_.moveInto(caches);
    if (sink_ != nullptr) specs_.sendTo(*sink_);
  }

 private:
  void read(const InputFile& file, const std::string& name) {
    std::optional<Input> opened;
    const std::string_view text = file.text ? *file.text : opened.emplace(file.path).text();
    ReadOptions options{.progress = progress_, .withSpecs = sink_ != nullptr};
    if (opened) options.onRead = [&](size_t bytes) { opened->noteRead(bytes); };
    if (!file.inKustomization) options.takeSoFar = [&](Documents& soFar) { take(soFar, name); };
    Documents documents;
    try {
      documents = readDocuments(text, "default", options);
    } catch (const Error&) {
      if (file.inKustomization) return;  // A patch. The kustomization has its own notice.
      throw;
    }
    if (auto empty = noticeIfEmpty(file, text, documents)) gaps_.push_back(std::move(*empty));
    take(documents, name);
    if (!badSpec_.empty()) refuse("{}", badSpec_);
  }

  void take(Documents& documents, const std::string& name) {
    for (const Spec& spec : std::exchange(documents.specs, {})) specs_.add(spec);
    anyObject_ = anyObject_ || documents.holdsObjects();
    for (Notice& notice : takeNotices(documents)) {
      if (isGapInInput(notice)) {
        gaps_.push_back({notice.code, notice.about, name + ": " + notice.text});
      } else {
        collection_.warn(name, std::move(notice));
      }
    }
    for (Manifest& manifest : std::exchange(documents.objects, {})) {
      if (badSpec_.empty()) badSpec_ = errorIn(manifest);
      if (badSpec_.empty()) collection_.add(std::move(manifest), name);
    }
  }

  const InputFiles& input_;
  const Progress& progress_;
  SpecSink* sink_;
  Collection collection_;
  WaitingSpecs specs_;
  Notices gaps_;
  bool anyObject_ = false;
  std::string badSpec_;  ///< The first error in one of Allot's own objects. It is raised once its file has been read.
};

}  // namespace

void loadFiles(const std::vector<std::string>& paths, Caches& caches, const Progress& progress, SpecSink* specs) {
  const InputFiles input = expandFolders(paths);
  refuseEmptyFolders(input);
  loadInput(input, caches, progress, specs);
}

void loadInput(const InputFiles& input, Caches& caches, const Progress& progress, SpecSink* specs) {
  InputLoader(input, progress, specs).loadInto(caches);
  trimHeap();  // Gives back what only the reading needed.
}

}  // namespace allot
