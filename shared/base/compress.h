#pragma once

#include <string>
#include <string_view>

namespace allot {

/// One zstd frame, with its size and a checksum.
std::string compress(std::string_view text);
/// Throws where the frame is damaged.
std::string decompress(std::string_view frame);

}  // namespace allot
