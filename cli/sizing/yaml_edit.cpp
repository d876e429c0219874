#include "cli/sizing/yaml_edit.h"

#include <algorithm>

#include "cli/sizing/yaml_text.h"
#include "shared/base/error.h"
#include "shared/json/writer.h"
#include "shared/json/yaml_scalar.h"
#include "shared/model/quantity.h"

namespace allot::cli {
namespace {

using NodeKind = SourceNode::Kind;

bool isSameQuantity(const std::string& written, std::string_view wanted) {
  try {
    return Quantity::parse(written) == Quantity::parse(wanted);
  } catch (const Error&) {
    return false;
  }
}

class Merger {
 public:
  Merger(std::string_view text, const SourceNode& root, std::vector<TextEdit>& edits)
      : text_(text),
        isJson_(root.isFlow && !root.children.empty() && text[root.children.front().begin] == '"'),
        newline_(contains(text, "\r\n") ? "\r\n" : "\n"),
        edits_(edits) {}

  void merge(const SourceNode& node, const json::Value& patch) {
    const size_t before = edits_.size();
    if (node.kind == NodeKind::Alias) refuse("line {}: it comes from an alias", node.line);
    if (patch.type() == json::Value::Type::Array) {
      mergeList(node, patch);
    } else if (node.kind == NodeKind::Scalar) {
      replaceScalar(node, patch);
    } else if (node.kind == NodeKind::Mapping && patch.type() == json::Value::Type::Object) {
      mergeMapping(node, patch);
    } else {
      refuse("line {}: it has another form than in the cluster", node.line);
    }
    if (node.isShared && edits_.size() > before)
      refuse("line {}: others share it through the anchor &{}", node.line, node.anchor);
  }

 private:
  std::string inOneLine(const json::Value& value) const { return isJson_ ? value.dump() : flowYaml(value); }

  void mergeList(const SourceNode& list, const json::Value& patch) {
    for (const json::Value& item : patch.items()) {
      const std::string_view name = item["name"].text();
      const auto found = std::ranges::find(list.children, name, [](const SourceNode& it) { return it.textOf("name"); });
      if (found == list.children.end()) refuse("line {}: it has no container {}", list.line, quote(name));
      merge(*found, item);
    }
  }

  void replaceScalar(const SourceNode& node, const json::Value& patch) {
    if (patch.type() != json::Value::Type::String) {
      if (!node.text.empty() && json::resolvePlainScalar(node.text) != "null")
        refuse("line {}: it must be a mapping", node.line);
      return edits_.push_back({node.begin, node.end, (node.begin == node.end ? " " : "") + inOneLine(patch)});
    }
    if (node.text == patch.text() || isSameQuantity(node.text, patch.text())) return;
    const char first = node.begin < node.end ? text_[node.begin] : ' ';
    if (first == '|' || first == '>') refuse("line {}: it is a block of text", node.line);
    const std::string value = first == '"' || first == '\'' ? first + patch.string() + first : inOneLine(patch);
    edits_.push_back({node.begin, node.end, (first == ' ' ? " " : "") + value});
  }

  void mergeMapping(const SourceNode& mapping, const json::Value& patch) {
    json::Writer missing;
    missing.object([&] {
      for (const auto& [key, value] : patch.members()) {
        const SourceNode* own = mapping.member(key);
        const SourceNode* merged = mapping.member("<<");
        if (merged != nullptr && (own == nullptr || own < merged))
          refuse("line {}: a merge key may set {}", merged->line, key);
        if (own != nullptr) {
          merge(*own, value);
        } else if (value.type() == json::Value::Type::Array || key == "spec" || key == "template" ||
                   key == "jobTemplate") {
          refuse("line {}: it has no {}", mapping.line, key);
        } else {
          missing.key(key).raw(value.dump());
        }
      }
    });
    json::Parser parser;
    const json::Value members = parser.parse(missing.take());
    if (members.members().empty()) return;
    edits_.push_back(mapping.isFlow ? addToFlow(mapping, members) : addToBlock(mapping, members));
  }

  TextEdit addToFlow(const SourceNode& mapping, const json::Value& members) const {
    const std::string whole = inOneLine(members), inside = whole.substr(1, whole.size() - 2);
    const size_t at = mapping.children.empty() ? mapping.end - 1 : mapping.children.back().end;
    return {at, at, (mapping.children.empty() ? "" : ", ") + inside};
  }

  /// The new lines go after the last member that is a scalar in one line, or else before the first member.
  TextEdit addToBlock(const SourceNode& mapping, const json::Value& members) const {
    const SourceNode& firstKey = mapping.children.front();
    const std::string indent(firstKey.column, ' '), lines = blockYaml(members, indent, newline_);
    for (size_t i = mapping.children.size(); i > 0; i -= 2) {
      const SourceNode& value = mapping.children[i - 1];
      const std::string_view source = text_.substr(value.begin, value.end - value.begin);
      if (value.kind != NodeKind::Scalar || source.empty() || contains(source, "\n") ||
          contains("|>", source.substr(0, 1)))
        continue;
      const size_t lineEnd = std::min(text_.find_first_of("\r\n", value.end), text_.size());
      return {lineEnd, lineEnd, std::string(newline_) + lines.substr(0, lines.size() - newline_.size())};
    }
    return {firstKey.begin, firstKey.begin, lines.substr(indent.size()) + indent};
  }

  std::string_view text_;
  bool isJson_;
  std::string_view newline_;
  std::vector<TextEdit>& edits_;
};

}  // namespace

void mergeInto(std::string_view text, const SourceNode& node, const json::Value& patch, std::vector<TextEdit>& edits) {
  Merger(text, node, edits).merge(node, patch);
}

std::string applyEdits(std::string text, std::vector<TextEdit> edits) {
  // Of two edits at one place, the inner one was added first, and must end up first.
  std::ranges::stable_sort(edits, {}, &TextEdit::begin);
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit)
    text.replace(edit->begin, edit->end - edit->begin, edit->text);
  return text;
}

}  // namespace allot::cli
