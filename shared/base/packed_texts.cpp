#include "shared/base/packed_texts.h"

#include "shared/base/compress.h"
#include "shared/base/file.h"

namespace allot {

/// A single text that is larger has a block to itself, and is not compressed.
static constexpr size_t kPackedBlockSize = 4 * kMebibyte;

void PackedTexts::add(std::string_view text) {
  if (blocks_.empty()) blocks_.emplace_back();
  if (Block& last = blocks_.back(); last.bytes.size() + text.size() > kPackedBlockSize) {
    last.isCompressed = last.bytes.size() <= kPackedBlockSize;
    if (last.isCompressed) compress(last.bytes).swap(last.bytes);
    blocks_.emplace_back().bytes.reserve(kPackedBlockSize);
  }
  blocks_.back().bytes += text;
  blocks_.back().sizes.push_back(text.size());
  ++size_;
}

void PackedTexts::drain(const std::function<void(std::span<const std::string_view>)>& take) {
  for (; !blocks_.empty(); blocks_.pop_front()) {
    Block& block = blocks_.front();
    if (std::exchange(block.isCompressed, false)) block.bytes = decompress(block.bytes);
    std::vector<std::string_view> texts;
    std::string_view rest = block.bytes;
    for (const size_t size : block.sizes) {
      texts.push_back(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    take(texts);
    size_ -= texts.size();
  }
}

}  // namespace allot
