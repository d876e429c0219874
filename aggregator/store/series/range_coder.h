#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "shared/base/error.h"

// Binary arithmetic coding. An encoder and a decoder have the same calls, so that one function states a format for
// both: the encoder takes the value that it is given, and the decoder ignores that and returns the one it reads.
// All of it is part of the stored format.
namespace allot::history {

/// Learns how likely a bit is to be set: quickly at first, then steadily.
struct Odds {
  uint16_t set = 1 << 15;
  uint16_t seen = 0;

  void learn(bool bit) {
    static constexpr std::array<uint16_t, 48> kRates = [] {
      std::array<uint16_t, 48> rates{};
      for (size_t i = 0; i < rates.size(); ++i) rates[i] = static_cast<uint16_t>(131072 / (2 * i + 3));
      return rates;
    }();
    set = static_cast<uint16_t>(set + ((((bit ? 65500 : 36) - set) * (kRates[seen] >> 1)) >> 15));
    seen += seen + 1U < kRates.size() ? 1 : 0;
  }
};

class RangeEncoder {
 public:
  static constexpr bool kDecodes = false;

  bool bit(Odds& odds, bool value) {
    const uint32_t bound = (range_ >> 16) * odds.set;
    narrow(value ? 0 : bound, value ? bound : range_ - bound);
    odds.learn(value);
    return value;
  }
  /// Up to 16 bits that are as likely set as not.
  uint32_t plain(int count, uint32_t value) {
    const uint32_t step = range_ >> count;
    narrow(step * value, step);
    return value;
  }
  std::string finish() {
    narrow(-low_ & 0xFFFFFFU, 1U << 16);  // What follows the last byte is read as zeros.
    return std::move(out_);
  }

 private:
  void narrow(uint32_t offset, uint32_t range) {
    if (__builtin_add_overflow(low_, offset, &low_)) {
      for (size_t i = out_.size(); i > 0 && ++out_[i - 1] == 0;) --i;
    }
    for (range_ = range; range_ < 1U << 24; range_ <<= 8, low_ <<= 8) out_ += static_cast<char>(low_ >> 24);
  }

  uint32_t low_ = 0, range_ = 0xFFFFFFFF;
  std::string out_;
};

class RangeDecoder {
 public:
  static constexpr bool kDecodes = true;

  explicit RangeDecoder(std::string_view bytes) : bytes_(bytes) {
    for (int i = 0; i < 4; ++i) code_ = code_ << 8 | next();
  }
  bool bit(Odds& odds, bool /*value*/) {
    const uint32_t bound = (range_ >> 16) * odds.set;
    const bool value = code_ < bound;
    narrow(value ? 0 : bound, value ? bound : range_ - bound);
    odds.learn(value);
    return value;
  }
  uint32_t plain(int count, uint32_t /*value*/) {
    const uint32_t step = range_ >> count, value = std::min(code_ / step, (1U << count) - 1);
    narrow(step * value, step);
    return value;
  }

 private:
  uint32_t next() {
    if (at_ >= bytes_.size() + 4) fail(Fault::Internal, "a chunk of history is cut short");
    return at_++ < bytes_.size() ? static_cast<uint8_t>(bytes_[at_ - 1]) : 0;
  }
  void narrow(uint32_t offset, uint32_t range) {
    code_ -= offset;
    for (range_ = range; range_ < 1U << 24; range_ <<= 8) code_ = code_ << 8 | next();
  }

  std::string_view bytes_;
  size_t at_ = 0;
  uint32_t code_ = 0, range_ = 0xFFFFFFFF;
};

/// The lowest `count` bits of `value`.
template <class Coder>
uint64_t codeBits(Coder& coder, int count, uint64_t value) {
  uint64_t coded = 0;
  for (int done = 0; done < count; done += 12) {
    const int part = std::min(count - done, 12);
    coded |= uint64_t{coder.plain(part, static_cast<uint32_t>(value >> done) & ((1U << part) - 1))} << done;
  }
  return coded;
}

/// A number of 0 or more about which nothing is known.
template <class Coder>
int64_t codeNumber(Coder& coder, int64_t value) {
  const auto width = static_cast<int>(coder.plain(6, std::bit_width(static_cast<uint64_t>(value))));
  return width == 0 ? 0 : static_cast<int64_t>(codeBits(coder, width - 1, value) | uint64_t{1} << (width - 1));
}

/// Codes a run of numbers that tend to be 0, or about as large as the last ones.
class Residuals {
 public:
  template <class Coder>
  int64_t code(Coder& coder, int64_t value) {
    const bool zero = coder.bit(zero_[zeros_], value == 0);
    zeros_ = (zeros_ << 1 | (zero ? 1U : 0U)) & 3U;
    if (zero) return 0;
    negative_ = coder.bit(sign_[negative_ ? 1 : 0], value < 0);
    const auto size = static_cast<uint64_t>(value < 0 ? -value : value);
    const int width = codeWidth(coder, static_cast<int>(std::bit_width(size)));
    uint64_t coded = 1;
    if (width > 1) {
      coded = coder.bit(second_[std::min(width - 2, 2)], (size >> (width - 2) & 1) != 0) ? 3 : 2;
      coded = coded << (width - 2) | codeBits(coder, width - 2, size);
    }
    return negative_ ? -static_cast<int64_t>(coded) : static_cast<int64_t>(coded);
  }

 private:
  static constexpr int kWidest = 62;

  /// In steps up or down from the usual one.
  template <class Coder>
  int codeWidth(Coder& coder, int given) {
    int width = (usual_ + 8) >> 4;
    if (width == 0) {
      width = std::clamp(static_cast<int>(coder.plain(6, given)), 1, kWidest);
      usual_ = width << 4;
    } else if (!coder.bit(same_, given == width)) {
      const bool wider = width == 1 || (width < kWidest && coder.bit(wider_, given > width));
      auto& further = wider ? furtherUp_ : furtherDown_;
      width += wider ? 1 : -1;
      for (size_t steps = 0; width > 1 && width < kWidest; ++steps, width += wider ? 1 : -1) {
        if (!coder.bit(further[std::min(steps, further.size() - 1)], given != width)) break;
      }
    }
    usual_ += ((width << 4) - usual_) / 4;
    return width;
  }

  std::array<Odds, 4> zero_{}, furtherUp_{}, furtherDown_{};
  std::array<Odds, 3> second_{};
  std::array<Odds, 2> sign_{};
  Odds same_, wider_;
  unsigned zeros_ = 0;  ///< Which of the last two were 0.
  bool negative_ = false;
  int usual_ = 0;  ///< A running mean of widths, in sixteenths.
};

}  // namespace allot::history
