#include "aggregator/sources/files.h"

#include <algorithm>
#include <deque>
#include <future>
#include <span>

#include "aggregator/sources/collection.h"
#include "aggregator/sources/input.h"
#include "shared/base/file.h"
#include "shared/json/encoding.h"
#include "shared/json/outline.h"
#include "shared/json/yaml.h"

namespace allot {
namespace {

constexpr size_t kBatch = 2000;

/// Whether `text` starts as JSON does. `{kind: Pod}` is YAML.
bool looksLikeJson(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n"), second = text.find_first_not_of(" \t\r\n{[", first);
  return first != second && second != std::string_view::npos &&
         std::string_view("\"}]").find(text[second]) != std::string_view::npos;
}

/// As in kubectl, whatever has `items` is a list, no matter its kind.
bool isList(const json::Value& object) {
  using enum json::Value::Type;
  if (object.type() != Object || !object["items"]) return false;
  if (object["items"].type() != Array && object["kind"].text().ends_with("List"))
    object["items"].fail("must be a list");
  return object["items"].type() == Array;
}

/// Reads one file into a collection.
class FileReader {
 public:
  FileReader(std::string name, Collection& collection, const Progress& progress)
      : name_(std::move(name)), collection_(collection), progress_(progress) {}

  void read(std::string_view text) {
    if (text.starts_with("NAME ") || text.starts_with("NAMESPACE "))
      refuse("this is kubectl's table; add -o yaml or -o json");
    if (!looksLikeJson(text)) return readYaml(text);
    try {
      readJson(text);
    } catch (const Error& notJson) {
      // JSON with comments, a trailing comma or `---` between documents is still YAML.
      if (text.size() > 16 * kMebibyte || !contains(notJson.what(), "broken JSON")) throw;
      found_.clear();
      try {
        readYaml(text);
      } catch (const Error&) {
        throw notJson;
      }
    }
  }

  /// Returns whether the file held a document.
  bool finish() {
    for (auto& manifest : found_) collection_.add(std::move(manifest), name_);
    return documents_ > 0;
  }

 private:
  void readJson(std::string_view text) {
    for (std::string_view rest = trim(text); !rest.empty(); rest = trim(rest)) {
      const auto offset = static_cast<size_t>(rest.data() - text.data());
      try {
        readDocument(rest);
      } catch (const Error& error) {
        fail(error.fault(), "{}{}", offset == 0 ? "" : fmt::format("line {}: ", json::lineAt(text, offset)),
             error.what());
      }
    }
  }

  void readYaml(std::string_view text) {
    std::vector<std::string> warnings;
    json::yamlToJson(text, warnings, [&](std::string_view document, size_t line) {
      within(fmt::format("line {}", line), [&] {
        if (!document.starts_with('{') && !document.starts_with('[')) {
          refuse("{} is not a Kubernetes object{}", quote(parser_.parse(document).scalar()),
                 contains(document, "\u00A0") ? ": it has a no-break space" : "");
        }
        readDocument(document);
      });
    });
    for (const auto& warning : warnings) collection_.warn(name_ + ": " + warning);
  }

  /// Takes one JSON document off `text`.
  void readDocument(std::string_view& text, size_t depth = 0) {
    if (depth > 8) refuse("Lists are nested deeper than the limit of 8");
    ++documents_;
    const json::Outline outline = json::takeDocument(text);
    const json::Value shell = parser_.parse(outline.shell);
    const bool isArray = shell.type() == json::Value::Type::Array;
    if (!isArray && !isList(shell)) return found_.push_back(readManifest(shell, ""));
    if (!isArray && !shell["metadata"]["continue"].text().empty())
      collection_.warn(name_ + ": this is only one page of a list");
    std::string kind = isArray ? "" : shell["kind"].string();
    kind.resize(kind.ends_with("List") ? kind.size() - 4 : 0);
    readItems(outline.items, kind, depth);
  }

  /// A nested list stays text, to be read in its turn.
  using Item = std::variant<Manifest, std::string_view>;

  std::vector<Item> readBatch(std::span<const std::string_view> items, size_t first, std::string_view kind) const {
    json::Parser parser;
    std::vector<Item> batch;
    for (size_t i = first; i < std::min(first + kBatch, items.size()); ++i) {
      try {
        const json::Value object = parser.parse(items[i]);
        batch.push_back(isList(object) ? Item(items[i]) : Item(readManifest(object, kind)));
      } catch (const Error& error) {
        fail(error.fault(), "items[{}]: {}", i, error.what());
      }
    }
    return batch;
  }

  void readItems(std::span<const std::string_view> items, std::string_view kind, size_t depth) {
    const size_t threads = items.size() > kBatch ? std::clamp(std::thread::hardware_concurrency(), 1U, 8U) : 1;
    std::deque<std::future<std::vector<Item>>> running;
    for (size_t next = 0, done = 0; done < items.size(); done += kBatch) {
      for (; next < items.size() && running.size() <= threads; next += kBatch) {
        running.push_back(std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                                     [=, this] { return readBatch(items, next, kind); }));
      }
      for (Item& item : running.front().get()) {
        auto* list = std::get_if<std::string_view>(&item);
        list != nullptr ? readDocument(*list, depth + 1) : found_.push_back(std::move(std::get<Manifest>(item)));
      }
      running.pop_front();
      if (progress_ && items.size() > kBatch) progress_(fmt::format("{}: {} of {} objects", name_, done, items.size()));
    }
  }

  std::string name_;
  Collection& collection_;
  const Progress& progress_;
  json::Parser parser_;
  std::deque<Manifest> found_;
  size_t documents_ = 0;
};

}  // namespace

void loadFiles(const std::vector<std::string>& paths, State& state, const Progress& progress) {
  Collection collection;
  bool any = false;
  for (const auto& path : expandFolders(paths)) {
    const std::string name = path == "-" ? "standard input" : path;
    if (progress) progress(name);
    FileReader reader(name, collection, progress);
    within(name, [&] { reader.read(Input(path).text()); });
    any = reader.finish() || any;
  }
  if (!any)
    collection.warn(fmt::format("{}: the input is empty; did the command that wrote it fail?", join(paths, ", ")));
  collection.moveInto(state);
}

}  // namespace allot
