#pragma once

#include <fmt/format.h>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace allot {

/// A text that never changes, in half the room of a `std::string`. Copies and parts share their characters, and so do
/// all the texts that come from one `TextBlock`.
class SharedText {
 public:
  SharedText() = default;
  SharedText(std::string_view text);
  SharedText(const std::string& text) : SharedText(std::string_view(text)) {}
  SharedText(const char* text) : SharedText(std::string_view(text)) {}

  std::string_view view() const { return size_ == 0 ? "" : std::string_view(block_->text.data() + offset_, size_); }
  operator std::string_view() const { return view(); }
  std::string string() const { return std::string(view()); }
  bool empty() const { return size_ == 0; }

  friend bool operator==(const SharedText& text, const std::convertible_to<std::string_view> auto& other) {
    return text.view() == std::string_view(other);
  }
  friend bool operator==(const SharedText& a, const SharedText& b) { return a.view() == b.view(); }

 private:
  friend class TextBlock;
  struct Characters : boost::intrusive_ref_counter<Characters> {
    std::string text;
  };

  boost::intrusive_ptr<const Characters> block_;
  uint32_t offset_ = 0;
  uint32_t size_ = 0;
};

/// Makes many texts in one allocation, which lasts as long as any of them. No other thread may read them until the
/// block has ended.
class TextBlock {
 public:
  TextBlock() = default;
  TextBlock(TextBlock&&) = delete;
  ~TextBlock() { characters_->text.shrink_to_fit(); }

  /// If `text` is a part of `earlier`, it takes no more room.
  SharedText add(std::string_view text, const SharedText& earlier = {});

 private:
  boost::intrusive_ptr<SharedText::Characters> characters_{new SharedText::Characters};
};

}  // namespace allot

template <>
struct fmt::formatter<allot::SharedText> : fmt::formatter<std::string_view> {
  auto format(const allot::SharedText& text, format_context& context) const {
    return formatter<std::string_view>::format(text.view(), context);
  }
};
