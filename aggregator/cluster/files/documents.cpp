#include "aggregator/cluster/files/documents.h"

#include <algorithm>
#include <deque>
#include <future>
#include <span>
#include <thread>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/stored_fields.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/json/encoding.h"
#include "shared/json/outline.h"
#include "shared/json/value.h"
#include "shared/json/yaml.h"

namespace allot {
namespace {

/// How many items of a list one thread decodes at a time.
constexpr size_t kBatch = 500;
constexpr size_t kMaxListDepth = 8;
/// Reading YAML is slow, so larger text that fails as JSON is not tried again as YAML.
constexpr size_t kMaxYamlRetry = 16 * kMebibyte;

/// Whether `text` starts as JSON does. `{kind: Pod}` is YAML.
bool looksLikeJson(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t\r\n");
  const size_t afterBrackets = text.find_first_not_of(" \t\r\n{[", start);
  if (afterBrackets == start || afterBrackets == std::string_view::npos) return false;
  const char next = text[afterBrackets];
  return next == '"' || next == '}' || next == ']';
}

/// The kind of a typed list's items, such as "Pod" for "PodList". It is empty for any other list.
std::string itemKindOf(std::string_view listKind) {
  constexpr std::string_view kSuffix = "List";
  if (!listKind.ends_with(kSuffix)) return "";
  return std::string(listKind.substr(0, listKind.size() - kSuffix.size()));
}

/// As in kubectl, whatever has `items` is a list, no matter its kind.
bool isList(const json::Value& object) {
  using enum json::Value::Type;
  if (object.type() != Object || !object["items"]) return false;
  if (object["items"].type() != Array && object["kind"].text().ends_with("List"))
    object["items"].fail("must be a list");
  return object["items"].type() == Array;
}

class Reader {
 public:
  Reader(std::string_view ns, const Progress& progress, bool withSpecs, Documents& found)
      : ns_(ns), progress_(progress), withSpecs_(withSpecs), found_(found) {}

  void read(std::string_view text) {
    if (text.starts_with("NAME ") || text.starts_with("NAMESPACE "))
      refuse("this is kubectl's table; add -o yaml or -o json");
    if (!looksLikeJson(text)) return readYaml(text);
    try {
      readJson(text);
    } catch (const Error& notJson) {
      // JSON with comments, a trailing comma or `---` between documents is still YAML.
      if (text.size() > kMaxYamlRetry || notJson.cause().reason != json::kBrokenJson) throw;
      found_ = {};
      try {
        readYaml(text);
      } catch (const Error&) {
        throw notJson;
      }
    }
  }

 private:
  void readJson(std::string_view text) {
    for (std::string_view rest = trim(text); !rest.empty(); rest = trim(rest)) {
      const auto offset = static_cast<size_t>(rest.data() - text.data());
      try {
        readDocument(rest);
      } catch (const Error& error) {
        if (offset == 0) throw;
        throw error.withMessage(fmt::format("line {}: {}", json::lineAt(text, offset), error.what()));
      }
    }
  }

  void readYaml(std::string_view text) {
    std::vector<std::string> duplicateKeys;
    json::yamlToJson(text, duplicateKeys, [&](std::string_view document, size_t line) {
      within(fmt::format("line {}", line), [&] {
        if (!document.starts_with('{') && !document.starts_with('[')) {
          refuse("{} is not a Kubernetes object{}", quote(parser_.parse(document).scalar()),
                 contains(document, "\u00A0") ? ": it has a no-break space" : "");
        }
        readDocument(document);
      });
    });
    for (std::string& duplicate : duplicateKeys) {
      found_.notices.push_back({notice::kGivenTwice, std::nullopt, std::move(duplicate)});
    }
  }

  /// Takes one JSON document off `text`.
  void readDocument(std::string_view& text, size_t depth = 0) {
    if (depth > kMaxListDepth) refuse("Lists are nested deeper than the limit of {}", kMaxListDepth);
    ++found_.count;
    const json::Outline outline = json::takeDocument(text);
    const json::Value envelope = parser_.parse(outline.envelope);
    const bool isArray = envelope.type() == json::Value::Type::Array;
    if (!isArray && !isList(envelope)) return add(decode(envelope, ""));
    if (!isArray && !envelope["metadata"]["continue"].text().empty())
      found_.notices.push_back({notice::kInputIncomplete, std::nullopt, "this is only one page of a list"});
    readItems(outline.items, isArray ? "" : itemKindOf(envelope["kind"].text()), depth);
  }

  using Decoded = std::pair<Manifest, std::unique_ptr<Spec>>;
  /// A nested list stays text, to be read in its turn.
  using Item = std::variant<Decoded, std::string_view>;

  Decoded decode(const json::Value& object, std::string_view listKind) const {
    Manifest manifest = readManifest(object, listKind, ns_);
    if (!withSpecs_ || std::holds_alternative<Skipped>(manifest)) return {std::move(manifest), nullptr};
    const std::string kind(object["kind"] ? object["kind"].text() : listKind);
    const json::Value created = object["metadata"]["creationTimestamp"];
    const auto since = created.type() == json::Value::Type::String ? parseTime(created.text()) : std::nullopt;
    return {std::move(manifest),
            std::make_unique<Spec>(Spec{kind, describeObject(object, kind), storedFieldsOf(object, kind), since})};
  }

  void add(Decoded object) {
    found_.objects.push_back(std::move(object.first));
    if (object.second) found_.specs.push_back(std::move(*object.second));
  }

  std::vector<Item> readBatch(std::span<const std::string_view> items, size_t first, std::string_view kind) const {
    json::Parser parser;
    std::vector<Item> batch;
    batch.reserve(std::min(kBatch, items.size() - first));
    for (size_t i = first; i < std::min(first + kBatch, items.size()); ++i) {
      try {
        const json::Value object = parser.parse(items[i]);
        batch.push_back(isList(object) ? Item(items[i]) : Item(decode(object, kind)));
      } catch (const Error& error) {
        throw error.withMessage(fmt::format("items[{}]: {}", i, error.what()));
      }
    }
    return batch;
  }

  /// Decodes batches on several threads, and adds their results in the order of the list.
  void readItems(std::span<const std::string_view> items, std::string_view kind, size_t depth) {
    const size_t threads = items.size() > kBatch ? std::clamp(std::thread::hardware_concurrency(), 1U, 8U) : 1;
    std::deque<std::future<std::vector<Item>>> running;
    for (size_t next = 0, done = 0; done < items.size(); done += kBatch) {
      for (; next < items.size() && running.size() <= threads; next += kBatch) {
        running.push_back(std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                                     [=, this] { return readBatch(items, next, kind); }));
      }
      for (Item& item : running.front().get()) {
        if (auto* list = std::get_if<std::string_view>(&item)) {
          readDocument(*list, depth + 1);
        } else {
          add(std::move(std::get<Decoded>(item)));
        }
      }
      running.pop_front();
      if (progress_ && items.size() > kBatch) progress_(fmt::format("{} of {} objects", done, items.size()));
    }
  }

  std::string_view ns_;
  const Progress& progress_;
  bool withSpecs_;
  Documents& found_;
  json::Parser parser_;
};

}  // namespace

Documents readDocuments(std::string_view text, std::string_view defaultNamespace, const Progress& progress,
                        bool withSpecs) {
  Documents found;
  Reader(defaultNamespace, progress, withSpecs, found).read(text);
  return found;
}

}  // namespace allot
