#include "shared/json/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <memory>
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
  enum class Kind { Scalar, Sequence, Mapping, Json } kind = Kind::Scalar;
  std::string text;
  bool plain = false;  ///< Not quoted, so its type follows from its text.
  std::vector<std::pair<std::string, NodeRef>> children;
  size_t size = 0;
  size_t depth = 0;
};

void render(const Node& node, std::string& out) {
  if (node.kind == Node::Kind::Json) {
    out += node.text;
  } else if (node.kind == Node::Kind::Scalar) {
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

class Reader {
 public:
  Reader(std::string_view text, std::vector<std::string>& warnings)
      : text_(text), warnings_(warnings), allowance_(kAliasAllowance + 10 * text.size()) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  Reader(const Reader&) = delete;
  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  void documents(const std::function<void(std::string_view, size_t)>& each) {
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      next();
      const size_t start = line();
      std::string json;
      render(*node(0), json);
      if (json != "null") each(json, start);
    }
  }

 private:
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
      readMapping(*result, depth);
    }
    result->size = result->text.size() + 4;
    for (const auto& [key, child] : result->children) {
      result->size += key.size() + child->size;
      result->depth = std::max(result->depth, child->depth + 1);
    }
    if (!anchor.empty()) anchors_[anchor] = result;
    // The items of a long List are kept as text, which is several times smaller than their trees.
    if (depth == 2 && anchor.empty() && inItems_) return flattened(*result);
    return result;
  }

  static NodeRef flattened(const Node& tree) {
    Node flat{.kind = Node::Kind::Json, .size = tree.size, .depth = tree.depth};
    render(tree, flat.text);
    return std::make_shared<Node>(std::move(flat));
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

  void readMapping(Node& mapping, size_t depth) {
    struct Slot {
      size_t index;
      bool merged;
    };
    std::unordered_map<std::string, Slot> slots;
    // Later entries replace earlier ones, merged or not. The YAML specification lets a written key win wherever it
    // stands, but kubectl reads in order.
    const auto put = [&](const std::string& key, const NodeRef& value, bool merged, size_t keyLine) {
      const auto [slot, isNew] = slots.try_emplace(key, Slot{mapping.children.size(), merged});
      if (isNew) {
        mapping.children.emplace_back(key, value);
        return;
      }
      if (!slot->second.merged) {
        warnings_.push_back(fmt::format("line {}: {} is {}; as in kubectl, the later value counts", keyLine, quote(key),
                                        merged ? "set before a merge that sets it too" : "set twice"));
      }
      slot->second.merged = merged;
      mapping.children[slot->second.index].second = value;
    };

    while (next() != YAML_MAPPING_END_EVENT) {
      const size_t keyLine = line();
      if (depth == 0) inItems_ = false;
      const NodeRef key = node(depth + 1);
      if (key->kind != Node::Kind::Scalar) {
        refuse("line {}: a key must be text; if this is a {{{{ template }}}}, render it first", keyLine);
      }
      const bool isList = next() == YAML_SEQUENCE_START_EVENT;
      if (depth == 0) inItems_ = isList && key->text == "items";
      const NodeRef value = node(depth + 1);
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
  std::vector<std::string>& warnings_;
  size_t allowance_;
  bool inItems_ = false;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  ByName<NodeRef> anchors_;
};

}  // namespace

void yamlToJson(std::string_view text, std::vector<std::string>& warnings,
                const std::function<void(std::string_view json, size_t line)>& each) {
  // Files that were joined with cat may each have brought a byte order mark.
  std::string joined;
  if (contains(text, kByteOrderMark)) {
    for (size_t mark = 0; (mark = text.find(kByteOrderMark)) != std::string_view::npos;) {
      joined += text.substr(0, mark);
      if (!joined.empty() && joined.back() != '\n') joined += kByteOrderMark;
      text.remove_prefix(mark + kByteOrderMark.size());
    }
    joined += text;
    text = joined;
  }
  Reader(text, warnings).documents(each);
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
