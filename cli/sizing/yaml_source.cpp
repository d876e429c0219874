#include "cli/sizing/yaml_source.h"

#include <yaml.h>

#include <set>

#include "shared/base/error.h"
#include "shared/json/encoding.h"

namespace allot::cli {
namespace {

class SourceParser {
 public:
  explicit SourceParser(std::string_view text) : text_(text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
    // libyaml counts characters, and leaves a byte order mark out.
    for (size_t i = text.starts_with(json::kByteOrderMark) ? json::kByteOrderMark.size() : 0; i < text.size(); ++i) {
      if ((static_cast<unsigned char>(text[i]) & 0xC0U) != 0x80U) offsets_.push_back(i);
    }
  }
  SourceParser(const SourceParser&) = delete;
  ~SourceParser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::vector<SourceNode> documents() {
    std::vector<SourceNode> all;
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      next();
      all.push_back(node(0));
    }
    for (SourceNode& document : all) markShared(document);
    return all;
  }

 private:
  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0)
      refuse("line {}: broken YAML: {}", parser_.problem_mark.line + 1, parser_.problem);
    return event_.type;
  }

  size_t offsetOf(const yaml_mark_t& mark) const {
    return mark.index < offsets_.size() ? offsets_[mark.index] : text_.size();
  }
  static std::string nameOf(const yaml_char_t* name) {
    return name == nullptr ? "" : reinterpret_cast<const char*>(name);
  }

  SourceNode node(size_t depth) {
    SourceNode it{
        .begin = offsetOf(event_.start_mark), .line = event_.start_mark.line + 1, .column = event_.start_mark.column};
    if (depth > json::kMaxDepth) refuse("line {}: nested deeper than the limit of {} levels", it.line, json::kMaxDepth);
    if (event_.type == YAML_ALIAS_EVENT) {
      it.kind = SourceNode::Kind::Alias;
      aliased_.insert(nameOf(event_.data.alias.anchor));
    } else if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      it.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      it.anchor = nameOf(scalar.anchor);
    } else {
      const bool isMapping = event_.type == YAML_MAPPING_START_EVENT;
      it.kind = isMapping ? SourceNode::Kind::Mapping : SourceNode::Kind::Sequence;
      it.anchor = nameOf(isMapping ? event_.data.mapping_start.anchor : event_.data.sequence_start.anchor);
      it.isFlow = isMapping ? event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                            : event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
      while (next() != (isMapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
        it.children.push_back(node(depth + 1));
    }
    it.end = offsetOf(event_.end_mark);
    return it;
  }

  void markShared(SourceNode& it) const {
    it.isShared = aliased_.contains(it.anchor);
    for (SourceNode& child : it.children) markShared(child);
  }

  std::string_view text_;
  std::vector<size_t> offsets_;
  std::set<std::string> aliased_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace

const SourceNode* SourceNode::member(std::string_view key) const {
  const SourceNode* found = nullptr;
  for (size_t i = 0; kind == Kind::Mapping && i + 1 < children.size(); i += 2) {
    if (children[i].text == key) found = &children[i + 1];
  }
  return found;
}

std::string_view SourceNode::textOf(std::string_view key) const {
  const SourceNode* found = member(key);
  return found == nullptr ? std::string_view() : found->text;
}

std::vector<SourceNode> parseSource(std::string_view text) { return SourceParser(text).documents(); }

}  // namespace allot::cli
