#include "shared/base/shared_text.h"

#include <limits>

#include "shared/base/error.h"

namespace allot {

SharedText::SharedText(std::string_view text) {
  if (!text.empty()) *this = TextBlock().add(text);
}

SharedText TextBlock::add(std::string_view text, const SharedText& earlier) {
  SharedText added;
  if (text.empty()) return added;
  std::string& all = characters_->text;
  if (all.size() + text.size() > std::numeric_limits<uint32_t>::max()) fail(Fault::TooLarge, "a text is too long");
  added.size_ = static_cast<uint32_t>(text.size());
  if (const size_t within = earlier.view().rfind(text); within != std::string_view::npos) {
    added.block_ = earlier.block_;
    added.offset_ = earlier.offset_ + static_cast<uint32_t>(within);
  } else {
    added.block_ = characters_;
    added.offset_ = static_cast<uint32_t>(all.size());
    all += text;
  }
  return added;
}

}  // namespace allot
