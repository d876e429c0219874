#pragma once

#include <string>
#include <string_view>

// SQLite doesn't notice a flipped bit inside a value. So each chunk and each frame is stored with its CRC-32 after it.
namespace allot::history {

std::string withChecksum(std::string bytes);
/// The bytes before the checksum. Throws `Damaged` where they don't match it.
std::string_view withoutChecksum(std::string_view stored);

}  // namespace allot::history
