#include "aggregator/store/series/checksum.h"

#include <zlib.h>

#include "aggregator/store/sqlite/database.h"

namespace allot::history {
namespace {

constexpr size_t kChecksumSize = 4;

/// Its lowest byte comes first.
std::string checksumOf(std::string_view bytes) {
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return {static_cast<char>(crc), static_cast<char>(crc >> 8), static_cast<char>(crc >> 16),
          static_cast<char>(crc >> 24)};
}

}  // namespace

std::string withChecksum(std::string bytes) {
  bytes += checksumOf(bytes);
  return bytes;
}

std::string_view withoutChecksum(std::string_view stored) {
  if (stored.size() <= kChecksumSize) throw Damaged("stored samples are cut short");
  const std::string_view bytes = stored.substr(0, stored.size() - kChecksumSize);
  if (!stored.ends_with(checksumOf(bytes))) throw Damaged("stored samples don't match their checksum");
  return bytes;
}

}  // namespace allot::history
