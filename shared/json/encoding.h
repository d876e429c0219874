#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace allot::json {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Is told each time that so many more bytes of a text have been looked at, so that the owner of a large text can give
/// their memory back. It may be empty.
using OnRead = std::function<void(size_t bytes)>;

bool isUtf16(std::string_view content);

/// The text of a file without its byte order mark. UTF-16, which PowerShell's `>` writes, is converted in place.
std::string_view toUtf8(std::string& content);

/// The line, from 1, that holds the byte at `offset`.
size_t lineAt(std::string_view text, size_t offset);

}  // namespace allot::json
