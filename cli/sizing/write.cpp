#include "cli/sizing/write.h"

#include <deque>
#include <filesystem>

#include "aggregator/cluster/files/folders.h"
#include "cli/sizing/patches.h"
#include "cli/sizing/yaml_edit.h"
#include "shared/base/error.h"
#include "shared/base/file.h"

namespace allot::cli {
namespace {

struct ManifestText {
  std::string path, text;
  std::vector<SourceNode> documents;
  std::vector<TextEdit> edits;
};

struct PlaceInManifest {
  ManifestText* file;
  const SourceNode* object;
  std::string ns;

  std::string name() const { return fmt::format("{}:{}", file->path, object->line); }
};

class ManifestEditor {
 public:
  explicit ManifestEditor(const std::vector<std::string>& paths) {
    for (const InputFile& input : expandFolders(paths).files) {
      try {
        read(input.path);
      } catch (const Error& error) {
        if (!input.inFolder) throw;
        result_.lines.push_back(fmt::format("Skipped {}", error.what()));
      }
    }
  }

  WrittenManifests run(const json::Value& workloads) {
    for (const json::Value& it : workloads.items()) ++namespacesOf_[keyOf(it["kind"].text(), it["name"].text())];
    for (const json::Value& workload : workloads.items()) {
      try {
        edit(workload);
      } catch (const Error& error) {
        result_.lines.push_back(fmt::format("Left {}: {}", describeWorkload(workload), error.what()));
        result_.isWhole = false;
      }
    }
    for (const ManifestText& file : files_) save(file);
    return std::move(result_);
  }

 private:
  static std::string keyOf(std::string_view kind, std::string_view name) { return fmt::format("{}/{}", kind, name); }

  void read(const std::string& path) {
    if (path == "-") refuse("standard input can't be edited");
    ManifestText file{path, readFile(path)};
    if (!seen_.insert(std::filesystem::canonical(path)).second) return;
    if (json::isUtf16(file.text)) refuse("{}: it is in UTF-16; save it as UTF-8", path);
    file.documents = within(path, [&] { return parseSource(file.text); });
    ManifestText& kept = files_.emplace_back(std::move(file));
    for (const SourceNode& document : kept.documents) index(kept, document);
  }

  void index(ManifestText& file, const SourceNode& object) {
    const SourceNode* items = object.kind == SourceNode::Kind::Sequence ? &object : object.member("items");
    if (items != nullptr) {
      for (const SourceNode& item : items->children) index(file, item);
    } else if (const SourceNode* metadata = object.member("metadata")) {
      places_[keyOf(object.textOf("kind"), metadata->textOf("name"))].push_back(
          {&file, &object, std::string(metadata->textOf("namespace"))});
    }
  }

  /// A manifest that names the namespace comes before one that names none.
  std::optional<PlaceInManifest> placeOf(const json::Value& workload) {
    const std::string key = keyOf(workload["kind"].text(), workload["name"].text());
    std::vector<PlaceInManifest> places = places_[key];
    const bool isNamed = std::ranges::count(places, workload["namespace"].text(), &PlaceInManifest::ns) > 0;
    std::erase_if(places,
                  [&](const PlaceInManifest& it) { return it.ns != (isNamed ? workload["namespace"].text() : ""); });
    if (places.empty()) return std::nullopt;
    if (places.size() > 1) refuse("it is in both {} and {}; name the one file", places[0].name(), places[1].name());
    if (!isNamed && namespacesOf_[key] > 1)
      refuse("{} names no namespace, and several have such a workload; give -n", places[0].name());
    return places.front();
  }

  void edit(const json::Value& workload) {
    if (!workload["verdict"]) return;
    const std::optional<PlaceInManifest> place = placeOf(workload);
    if (!place) return result_.lines.push_back(fmt::format("No manifest has {}", describeWorkload(workload)));
    if (workload["verdict"].text() != "yes") refuse("{}", join(workload["notes"].strings(), "; "));
    std::vector<TextEdit> edits;
    within(place->file->path, [&] { mergeInto(place->file->text, *place->object, workload["patch"], edits); });
    result_.lines.push_back(fmt::format("{} {} in {}", edits.empty() ? "Nothing to change for" : "Changed",
                                        describeWorkload(workload), place->name()));
    std::ranges::move(edits, std::back_inserter(place->file->edits));
  }

  static void save(const ManifestText& file) {
    if (file.edits.empty()) return;
    const std::filesystem::path path = std::filesystem::canonical(file.path);
    const std::filesystem::perms permissions = std::filesystem::status(path).permissions();
    replaceFile(path, applyEdits(file.text, file.edits), Durability::Synced);
    std::filesystem::permissions(path, permissions);
  }

  std::deque<ManifestText> files_;
  std::set<std::filesystem::path> seen_;
  ByName<std::vector<PlaceInManifest>> places_;  ///< By KIND/NAME
  ByName<int64_t> namespacesOf_;
  WrittenManifests result_;
};

}  // namespace

WrittenManifests writeIntoManifests(const std::vector<std::string>& paths, const json::Value& workloads) {
  return ManifestEditor(paths).run(workloads);
}

}  // namespace allot::cli
