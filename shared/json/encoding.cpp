#include "shared/json/encoding.h"

#include <iconv.h>

#include <algorithm>

#include "shared/base/error.h"

namespace allot::json {

std::string_view toUtf8(std::string& content) {
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    std::string converted(content.size() * 3 / 2, '\0');
    char* in = content.data();
    char* out = converted.data();
    size_t inLeft = content.size();
    size_t outLeft = converted.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<intptr_t>(converter) == -1) refuse("this is UTF-16: save it as UTF-8");
    iconv(converter, &in, &inLeft, &out, &outLeft);
    iconv_close(converter);
    if (inLeft != 0) refuse("broken UTF-16 at byte {}", content.size() - inLeft);
    converted.resize(converted.size() - outLeft);
    content = std::move(converted);
  }
  return std::string_view(content).substr(content.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

size_t lineAt(std::string_view text, size_t offset) {
  return 1 + static_cast<size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace allot::json
