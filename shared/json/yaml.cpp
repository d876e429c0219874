#include "shared/json/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <memory>
#include <set>
#include <unordered_map>

#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/json/encoding.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/json/yaml_scalar.h"

namespace allot::json {
namespace {

struct Node;
using NodeRef = std::shared_ptr<const Node>;

/// An alias shares the node of its anchor, so a tree is never larger than its input. `size` and `depth` are those that
/// the node has once its aliases are expanded.
struct Node {
  enum class Kind { Scalar, Sequence, Mapping } kind = Kind::Scalar;
  std::string text;
  bool plain = false;  ///< Not quoted, so its type follows from its text.
  std::vector<std::pair<std::string, NodeRef>> children;
  size_t size = 0;
  size_t depth = 0;
};

void render(const Node& node, std::string& out) {
  if (node.kind == Node::Kind::Scalar) {
    const auto typed = node.plain ? resolvePlainScalar(node.text) : std::nullopt;
    if (typed) {
      out += *typed;
    } else {
      appendString(out, node.text);
    }
  } else {
    const bool mapping = node.kind == Node::Kind::Mapping;
    out += mapping ? '{' : '[';
    for (const auto& child : node.children) {
      if (&child != node.children.data()) out += ',';
      if (mapping) {
        appendString(out, child.first);
        out += ':';
      }
      render(*child.second, out);
    }
    out += mapping ? '}' : ']';
  }
}

std::string_view view(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

/// Finds the members of a mapping by key. Most mappings are small, and need no index.
class MemberIndex {
 public:
  explicit MemberIndex(const Node& mapping) : members_(mapping.children) {}

  /// The number of members, where none has the key.
  size_t positionOf(const std::string& key) {
    constexpr size_t kMaxUnindexed = 32;
    if (members_.size() <= kMaxUnindexed) return std::ranges::find(members_, key, &Member::first) - members_.begin();
    for (size_t i = positions_.size(); i < members_.size(); ++i) positions_.emplace(members_[i].first, i);
    const size_t* position = lookup(positions_, key);
    return position == nullptr ? members_.size() : *position;
  }

 private:
  using Member = std::pair<std::string, NodeRef>;

  const std::vector<Member>& members_;
  std::unordered_map<std::string, size_t> positions_;
};

enum class ListItems { InDocument, Apart };

class Reader {
 public:
  Reader(std::string_view text, std::vector<std::string>& warnings, ListItems listItems, const OnRead& onRead)
      : text_(text),
        unread_(text),
        warnings_(warnings),
        listItems_(listItems),
        onRead_(onRead),
        allowance_(kAliasAllowance + 10 * text.size()) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input(&parser_, readMore, this);
  }
  Reader(const Reader&) = delete;
  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  void documents(const std::function<void(YamlOutline&)>& each) {
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      next();
      outline_ = {.line = line()};
      render(*node(0), outline_.envelope);
      if (outline_.envelope != "null") each(outline_);
    }
  }

 private:
  static int readMore(void* self, unsigned char* buffer, size_t capacity, size_t* size) {
    Reader& reader = *static_cast<Reader*>(self);
    *size = reader.unread_.copy(reinterpret_cast<char*>(buffer), capacity);
    reader.unread_.remove_prefix(*size);
    if (reader.onRead_) reader.onRead_(*size);
    return 1;
  }

  size_t line() const { return event_.start_mark.line + 1; }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.error == YAML_READER_ERROR) {
      refuse("line {}: not UTF-8 text: {}", lineAt(text_, parser_.problem_offset), parser_.problem);
    }
    const auto mark = parser_.problem_mark;
    const std::string_view brokenLine = sourceLine(mark.line);
    const bool atTab = mark.column < brokenLine.size() && brokenLine[mark.column] == '\t';
    const char* problem = parser_.error == YAML_SCANNER_ERROR && atTab ? "a tab can't indent" : parser_.problem;
    std::string context;
    if (parser_.context != nullptr) {
      context = fmt::format(", {} that starts on line {}", parser_.context, parser_.context_mark.line + 1);
    }
    refuse("line {}, column {}: broken YAML: {}{}", mark.line + 1, mark.column + 1, problem, context);
  }

  std::string_view sourceLine(size_t index) const {
    std::string_view rest = text_;
    for (; index > 0 && contains(rest, "\n"); --index) rest.remove_prefix(rest.find('\n') + 1);
    return rest.substr(0, rest.find('\n'));
  }

  void checkDepth(size_t depth) const {
    if (depth > kMaxDepth) refuse("line {}: nested deeper than the limit of {} levels", line(), kMaxDepth);
  }

  /// The node that the current event starts.
  NodeRef node(size_t depth) {
    checkDepth(depth);
    if (event_.type == YAML_ALIAS_EVENT) return alias(depth);
    auto result = std::make_shared<Node>();
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      const std::string_view tag = view(scalar.tag);
      anchor = view(scalar.anchor);
      result->text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      result->plain = scalar.plain_implicit != 0 || tag.ends_with(":int") || tag.ends_with(":float") ||
                      tag.ends_with(":bool") || tag.ends_with(":null");
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = view(event_.data.sequence_start.anchor);
      result->kind = Node::Kind::Sequence;
      while (next() != YAML_SEQUENCE_END_EVENT) result->children.emplace_back("", node(depth + 1));
    } else {
      anchor = view(event_.data.mapping_start.anchor);
      result->kind = Node::Kind::Mapping;
      readMapping(*result, depth, depth == 0 && anchor.empty() ? listItems_ : ListItems::InDocument);
    }
    result->size = result->text.size() + 4;
    for (const auto& [key, child] : result->children) {
      result->size += key.size() + child->size;
      result->depth = std::max(result->depth, child->depth + 1);
    }
    if (!anchor.empty()) anchors_[anchor] = result;
    return result;
  }

  /// Reads the sequence that the current event starts into the outline's items, and returns an empty one.
  NodeRef setItemsApart() {
    std::string json;
    while (next() != YAML_SEQUENCE_END_EVENT) {
      json.clear();
      render(*node(2), json);
      outline_.items.add(json);
    }
    return std::make_shared<Node>(Node{.kind = Node::Kind::Sequence});
  }

  NodeRef alias(size_t depth) {
    const std::string_view name = view(event_.data.alias.anchor);
    // An anchor counts once its node is complete, so a cycle is an unknown name.
    const NodeRef* target = lookup(anchors_, name);
    if (target == nullptr) refuse("line {}: the alias *{} has no complete anchor before it", line(), name);
    if ((*target)->size > allowance_) {
      fail(Fault::TooLarge, "line {}: the alias *{} expands past the limit of {} MiB plus ten times the file's size",
           line(), name, kAliasAllowance / kMebibyte);
    }
    allowance_ -= (*target)->size;
    checkDepth(depth + (*target)->depth);
    return *target;
  }

  void readMapping(Node& mapping, size_t depth, ListItems listItems) {
    MemberIndex index(mapping);
    std::set<size_t> fromMerge;
    // Later entries replace earlier ones, merged or not. The YAML specification lets a written key win wherever it
    // stands, but kubectl reads in order.
    const auto put = [&](const std::string& key, const NodeRef& value, bool merged, size_t keyLine) {
      const size_t position = index.positionOf(key);
      if (position == mapping.children.size()) {
        mapping.children.emplace_back(key, value);
        if (merged) fromMerge.insert(position);
        return;
      }
      if (fromMerge.erase(position) == 0) {
        warnings_.push_back(fmt::format("line {}: {} is {}; as in kubectl, the later value counts", keyLine, quote(key),
                                        merged ? "set before a merge that sets it too" : "set twice"));
      }
      if (merged) fromMerge.insert(position);
      mapping.children[position].second = value;
      if (depth == 0 && key == "items" && merged) outline_.items = {};
    };

    while (next() != YAML_MAPPING_END_EVENT) {
      const size_t keyLine = line();
      const NodeRef key = node(depth + 1);
      if (key->kind != Node::Kind::Scalar) {
        refuse("line {}: a key must be text; if this is a {{{{ template }}}}, render it first", keyLine);
      }
      const bool isPlainList = next() == YAML_SEQUENCE_START_EVENT && event_.data.sequence_start.anchor == nullptr;
      const bool isItems = listItems == ListItems::Apart && key->text == "items";
      if (isItems) outline_.items = {};
      const NodeRef value = isItems && isPlainList ? setItemsApart() : node(depth + 1);
      if (key->text != "<<" || !key->plain) {
        put(key->text, value, false, keyLine);
        continue;
      }
      // Of a list of mappings to merge, the first wins.
      auto sources = value->kind == Node::Kind::Sequence ? value->children : decltype(value->children){{"", value}};
      std::ranges::reverse(sources);
      for (const auto& source : sources) {
        if (source.second->kind != Node::Kind::Mapping) refuse("line {}: << takes mappings only", keyLine);
        for (const auto& [name, member] : source.second->children) put(name, member, true, keyLine);
      }
    }
  }

  std::string_view text_;
  std::string_view unread_;
  std::vector<std::string>& warnings_;
  ListItems listItems_;
  const OnRead& onRead_;
  size_t allowance_;
  YamlOutline outline_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  ByName<NodeRef> anchors_;
};

bool holdsByteOrderMark(std::string_view text, const OnRead& onRead) {
  for (size_t start = 0; start < text.size(); start += kMebibyte) {
    const std::string_view part = text.substr(start, kMebibyte + kByteOrderMark.size());
    if (contains(part, kByteOrderMark)) return true;
    if (onRead) onRead(part.size());
  }
  return false;
}

void readYaml(std::string_view text, std::vector<std::string>& warnings, ListItems listItems, const OnRead& onRead,
              const std::function<void(YamlOutline&)>& each) {
  // Files that were joined with cat may each have brought a byte order mark.
  std::string joined;
  if (holdsByteOrderMark(text, onRead)) {
    for (size_t mark = 0; (mark = text.find(kByteOrderMark)) != std::string_view::npos;) {
      joined += text.substr(0, mark);
      if (!joined.empty() && joined.back() != '\n') joined += kByteOrderMark;
      text.remove_prefix(mark + kByteOrderMark.size());
    }
    joined += text;
    text = joined;
  }
  Reader(text, warnings, listItems, onRead).documents(each);
}

}  // namespace

void yamlToJson(std::string_view text, std::vector<std::string>& warnings,
                const std::function<void(std::string_view json, size_t line)>& each) {
  readYaml(text, warnings, ListItems::InDocument, {}, [&](const YamlOutline& it) { each(it.envelope, it.line); });
}

void outlineYaml(std::string_view text, std::vector<std::string>& warnings, const OnRead& onRead,
                 const std::function<void(YamlOutline&)>& each) {
  readYaml(text, warnings, ListItems::Apart, onRead, each);
}

std::string readSettingsFile(const std::string& path) {
  std::string content = readFile(path);
  return within(path, [&] {
    std::string only;
    std::vector<std::string> warnings;
    yamlToJson(toUtf8(content), warnings, [&](std::string_view json, size_t line) {
      if (!only.empty()) refuse("line {}: a second document; this file must hold one", line);
      only = json;
    });
    return only.empty() ? "{}" : only;
  });
}

}  // namespace allot::json
