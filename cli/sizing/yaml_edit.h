#pragma once

#include "cli/sizing/yaml_source.h"

namespace allot::cli {

struct TextEdit {
  size_t begin = 0, end = 0;
  std::string text;
};

/// Adds the edits that merge a patch into a node. The patch's lists are merged by `name`. Throws, naming the line,
/// where that would change anything else, as through an anchor.
void mergeInto(std::string_view text, const SourceNode& node, const json::Value& patch, std::vector<TextEdit>& edits);
std::string applyEdits(std::string text, std::vector<TextEdit> edits);

}  // namespace allot::cli
