#include "aggregator/cluster/files/documents.h"

#include <algorithm>
#include <deque>
#include <future>
#include <span>
#include <thread>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/files/mistakes/hints.h"
#include "aggregator/cluster/files/mistakes/known_kinds.h"
#include "aggregator/cluster/kinds/stored_fields.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/json/encoding.h"
#include "shared/json/outline.h"
#include "shared/json/value.h"
#include "shared/json/yaml.h"
#include "shared/model/names.h"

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

/// These change nothing about where the pods would go, but the workload would not be created.
void warnIfRefused(const Meta& workload, Notices& notices) {
  const auto warn = [&](const std::string& what) {
    notices.push_back({notice::kWouldBeRefused, workload.ref(),
                       fmt::format("{} {}: {}", workload.kind, workload.qualifiedName(), what)});
  };
  if (isRetiredWorkloadVersion(workload.apiVersion))
    warn("a cluster of Kubernetes 1.25 or later would refuse its apiVersion, " + workload.apiVersion);
  const bool isPrefix = workload.name.ends_with('-');
  if (!isDnsSubdomain(isPrefix ? workload.name + "x" : workload.name))
    warn("the cluster would refuse its name, which must be lowercase letters, digits, '-' and '.'");
}

class Reader {
 public:
  Reader(std::string_view ns, const ReadOptions& options, Documents& found)
      : ns_(ns), options_(options), found_(found) {}

  void read(std::string_view text) {
    if (text.starts_with("NAME ") || text.starts_with("NAMESPACE "))
      refuse("this is kubectl's table; add -o yaml or -o json");
    showsItsEnd_ = looksLikeJson(text);
    mayStartAgain_ = text.size() <= kMaxYamlRetry;
    if (!showsItsEnd_) return readYaml(text);
    try {
      readJson(text);
    } catch (const Error& notJson) {
      // JSON with comments, a trailing comma or `---` between documents is still YAML.
      if (!mayStartAgain_ || notJson.cause().reason != json::kBrokenJson) throw;
      found_ = {};
      try {
        readYaml(text);
      } catch (const Error&) {
        throw notJson;
      }
    }
  }

 private:
  struct List {
    std::string itemKind;
    size_t depth = 0;
    size_t size = 0;
    size_t itemsRead = 0;
  };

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
    json::outlineYaml(text, duplicateKeys, options_.onRead, [&](json::YamlOutline& outline) {
      within(fmt::format("line {}", outline.line), [&] {
        std::string_view document = outline.envelope;
        if (!document.starts_with('{') && !document.starts_with('[')) {
          refuse("{} is not a Kubernetes object{}", quote(parser_.parse(document).scalar()),
                 contains(document, "\u00A0") ? ": it has a no-break space" : "");
        }
        readDocument(document, 0, &outline.items);
      });
    });
    if (const auto line = duplicateKeys.empty() ? std::nullopt : lineOfSecondKind(text)) {
      found_.notices.push_back(
          {notice::kInputIncomplete, std::nullopt,
           fmt::format("line {}: a second `kind` replaces an object; is a `---` missing?", *line)});
    }
    for (std::string& duplicate : duplicateKeys) {
      found_.notices.push_back({notice::kGivenTwice, std::nullopt, std::move(duplicate)});
    }
  }

  /// Takes one JSON document off `text`. The items of a List in YAML come `apart` from it.
  void readDocument(std::string_view& text, size_t depth = 0, PackedTexts* apart = nullptr) {
    if (depth > kMaxListDepth) refuse("Lists are nested deeper than the limit of {}", kMaxListDepth);
    ++found_.count;
    const json::Outline outline = json::takeDocument(text, options_.onRead);
    const json::Value envelope = parser_.parse(outline.envelope);
    const bool isArray = envelope.type() == json::Value::Type::Array;
    if (!isArray && !showsItsEnd_ && depth == 0 && isList(envelope)) checkListEnds(envelope);
    if (!isArray && !isList(envelope)) return add(decode(envelope, ""));
    if (!isArray && !envelope["metadata"]["continue"].text().empty())
      found_.notices.push_back({notice::kInputIncomplete, std::nullopt, "this is only one page of a list"});
    List list{isArray ? "" : itemKindOf(envelope["kind"].text()), depth,
              outline.items.size() + (apart == nullptr ? 0 : apart->size())};
    readItems(outline.items, list);
    if (apart != nullptr) apart->drain([&](std::span<const std::string_view> items) { readItems(items, list); });
  }

  /// kubectl prints a List's `kind` after its items, and YAML that is cut off anywhere before that is still valid.
  void checkListEnds(const json::Value& list) {
    if (list["kind"]) return;
    constexpr std::string_view kProblem = "the list has no `kind: List` after its items, so it seems to be cut off";
    if (list["apiVersion"]) refuse("{}; save it again", kProblem);
    found_.notices.push_back({notice::kInputIncomplete, std::nullopt, std::string(kProblem)});
  }

  using Decoded = std::pair<Manifest, std::unique_ptr<Spec>>;
  /// A nested list stays text, to be read in its turn.
  using Item = std::variant<Decoded, std::string_view>;

  Decoded decode(const json::Value& object, std::string_view listKind) const {
    Manifest manifest = readManifest(object, listKind, ns_);
    if (!options_.withSpecs || std::holds_alternative<Skipped>(manifest)) return {std::move(manifest), nullptr};
    const std::string kind(object["kind"] ? object["kind"].text() : listKind);
    const json::Value created = object["metadata"]["creationTimestamp"];
    const auto since = created.type() == json::Value::Type::String ? parseTime(created.text()) : std::nullopt;
    return {std::move(manifest),
            std::make_unique<Spec>(Spec{kind, describeObject(object, kind), storedFieldsOf(object, kind), since})};
  }

  void add(Decoded object) {
    if (const auto* workload = std::get_if<Workload>(&object.first)) warnIfRefused(workload->meta, found_.notices);
    found_.objects.push_back(std::move(object.first));
    if (object.second) found_.specs.push_back(std::move(*object.second));
    if (options_.takeSoFar && !mayStartAgain_ && found_.objects.size() >= kBatch) options_.takeSoFar(found_);
  }

  std::vector<Item> readBatch(std::span<const std::string_view> items, size_t first, const List& list) const {
    json::Parser parser;
    std::vector<Item> batch;
    batch.reserve(std::min(kBatch, items.size() - first));
    for (size_t i = first; i < std::min(first + kBatch, items.size()); ++i) {
      try {
        const json::Value object = parser.parse(items[i]);
        batch.push_back(isList(object) ? Item(items[i]) : Item(decode(object, list.itemKind)));
        if (options_.onRead) options_.onRead(items[i].size());
      } catch (const Error& error) {
        throw error.withMessage(fmt::format("items[{}]: {}", list.itemsRead + i, error.what()));
      }
    }
    return batch;
  }

  /// Decodes batches on several threads, and adds their results in the order of the list.
  void readItems(std::span<const std::string_view> items, List& list) {
    const size_t threads = items.size() > kBatch ? std::clamp(std::thread::hardware_concurrency(), 1U, 8U) : 1;
    std::deque<std::future<std::vector<Item>>> running;
    for (size_t next = 0, done = 0; done < items.size(); done += kBatch) {
      for (; next < items.size() && running.size() <= threads; next += kBatch) {
        running.push_back(std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                                     [=, this] { return readBatch(items, next, list); }));
      }
      for (Item& item : running.front().get()) {
        if (auto* nested = std::get_if<std::string_view>(&item)) {
          readDocument(*nested, list.depth + 1);
        } else {
          add(std::move(std::get<Decoded>(item)));
        }
      }
      running.pop_front();
      if (options_.progress && list.size > kBatch)
        options_.progress(fmt::format("{} of {} objects", list.itemsRead + done, list.size));
    }
    list.itemsRead += items.size();
  }

  std::string_view ns_;
  const ReadOptions& options_;
  bool mayStartAgain_ = false;  ///< As YAML, if it fails as JSON.
  bool showsItsEnd_ = false;    ///< JSON does, by its brackets.
  Documents& found_;
  json::Parser parser_;
};

}  // namespace

Documents readDocuments(std::string_view text, std::string_view defaultNamespace, const ReadOptions& options) {
  Documents found;
  try {
    Reader(defaultNamespace, options, found).read(text);
  } catch (const Error& error) {
    const std::string hint = hintForUnreadable(text);
    if (hint.empty()) throw;
    throw error.withMessage(fmt::format("{}; {}", error.what(), hint));
  }
  return found;
}

bool Documents::holdsObjects() const {
  return std::ranges::any_of(objects, [](const Manifest& manifest) {
    const auto* skipped = std::get_if<Skipped>(&manifest);
    return skipped == nullptr || !skipped->description.empty();
  });
}

bool isGapInInput(const Notice& notice) {
  return notice.code == notice::kInputIncomplete || notice.code == notice::kUnknownKind ||
         notice.code == notice::kObjectLeftOut;
}

}  // namespace allot
