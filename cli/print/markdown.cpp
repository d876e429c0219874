#include "cli/print/markdown.h"

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::cli {

std::string codeSpan(std::string_view text) {
  constexpr size_t kMaxBytes = 500;
  std::string span;
  for (const char c : printable(trim(text))) {
    const bool continuesCharacter = (static_cast<unsigned char>(c) & 0xC0) == 0x80;
    if (span.size() >= kMaxBytes && !continuesCharacter) {
      span += "…";
      break;
    }
    if (c == '`') {
      span += '\'';
    } else if (c == '|' || c == '<') {
      // A bar ends a cell even here, and renderers differ in how it is escaped. Some also find tags inside a span.
      span += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      span += c;
    }
  }
  return span.empty() ? "" : "`" + span + "`";
}

std::string firstLines(const std::vector<std::string>& lines, size_t maxBytes, std::string_view before,
                       std::string_view after) {
  std::string text;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (text.size() + lines[i].size() >= maxBytes)
      return fmt::format("{}{}{}{}\n", text, before, lines.size() - i, after);
    text += lines[i] + "\n";
  }
  return text;
}

}  // namespace allot::cli
