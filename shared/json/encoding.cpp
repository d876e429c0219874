#include "shared/json/encoding.h"

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <iterator>

#include "shared/base/error.h"

namespace allot::json {
namespace {

/// `content` starts with a byte order mark. iconv would load a module for this, which neither a static program nor
/// the images have.
std::string utf16ToUtf8(std::string_view content) {
  namespace utf = boost::nowide::utf;
  const size_t highByte = content.starts_with("\xFE\xFF") ? 0 : 1;
  const auto unitAt = [&](size_t index) {
    const auto byte = [&](size_t offset) { return static_cast<unsigned char>(content[2 * index + offset]); };
    return static_cast<char16_t>(byte(highByte) << 8 | byte(1 - highByte));
  };
  const size_t count = content.size() / 2;
  std::string converted;
  converted.reserve(count);
  for (size_t index = 1; index < count;) {
    const bool isLast = index + 1 == count;
    const std::array<char16_t, 2> units{unitAt(index), isLast ? u'\0' : unitAt(index + 1)};
    const char16_t* next = units.data();
    const utf::code_point character = utf::utf_traits<char16_t>::decode(next, next + units.size());
    if (character == utf::illegal) refuse("broken UTF-16 at byte {}", 2 * index);
    utf::utf_traits<char>::encode(character, std::back_inserter(converted));
    index += static_cast<size_t>(next - units.data());
  }
  if (content.size() % 2 != 0) refuse("broken UTF-16 at byte {}", content.size() - 1);
  return converted;
}

}  // namespace

bool isUtf16(std::string_view content) { return content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF"); }

std::string_view toUtf8(std::string& content) {
  if (isUtf16(content)) content = utf16ToUtf8(content);
  return std::string_view(content).substr(content.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

size_t lineAt(std::string_view text, size_t offset) {
  return 1 + static_cast<size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace allot::json
