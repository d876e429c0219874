#include "shared/json/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace allot::json {

namespace {

constexpr std::array<bool, 256> kPlain = [] {
  std::array<bool, 256> plain{};
  for (size_t c = ' '; c <= '~'; ++c) plain[c] = c != '"' && c != '\\';
  return plain;
}();

bool isPlain(std::string_view text) {
  bool plain = true;
  for (const char c : text) plain &= kPlain[static_cast<unsigned char>(c)];
  return plain;
}

std::string escaped(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void appendString(std::string& out, std::string_view text) {
  if (isPlain(text)) {
    out += '"';
    out += text;
    out += '"';
  } else {
    out += escaped(text);
  }
}

char* Writer::reserve(size_t bytes) {
  constexpr size_t kMinGrowth = 64;
  constexpr size_t kMaxGrowth = 16'384;  // More would touch pages that may never be used.
  if (size_ + bytes > out_.size()) out_.resize(size_ + bytes + std::clamp(size_, kMinGrowth, kMaxGrowth));
  return out_.data() + size_;
}

char* Writer::beginValue(size_t bytes) {
  char* at = reserve(bytes + 1);
  if (size_ == 0 || at[-1] == '{' || at[-1] == '[' || at[-1] == ':') return at;
  *at = ',';
  ++size_;
  return at + 1;
}

std::string Writer::take() {
  out_.resize(std::exchange(size_, 0));
  return std::move(out_);
}

Writer& Writer::key(std::string_view name) {
  value(name);
  *reserve(1) = ':';
  ++size_;
  return *this;
}

void Writer::fieldOrNull(std::string_view name, std::string_view text) {
  key(name);
  if (text.empty()) {
    null();
  } else {
    value(text);
  }
}

void Writer::raw(std::string_view json) { endValue(std::copy(json.begin(), json.end(), beginValue(json.size()))); }

void Writer::value(std::string_view text) {
  if (!isPlain(text)) return raw(escaped(text));
  char* at = beginValue(text.size() + 2);
  *at = '"';
  at = std::copy(text.begin(), text.end(), at + 1);
  *at = '"';
  endValue(at + 1);
}

void Writer::real(double number) {
  constexpr int64_t kMillion = 1'000'000;
  const double millionths = std::round(number * kMillion);
  if (!std::isfinite(millionths)) return null();
  if (millionths == 0) return raw("0");
  if (millionths < 100 || millionths >= 1e15) return raw(fmt::format("{}", millionths / kMillion));

  // Usual numbers are printed as two integers, which is much faster. Adding a million to the fraction gives it its
  // leading zeros, and the decimal point then overwrites that million's 1.
  const auto count = static_cast<int64_t>(millionths);
  char* at = beginValue(kMaxNumberLength);
  char* point = std::to_chars(at, at + kMaxNumberLength, count / kMillion).ptr;
  at = std::to_chars(point, at + kMaxNumberLength, kMillion + count % kMillion).ptr;
  *point = '.';
  while (at[-1] == '0') --at;
  endValue(at[-1] == '.' ? at - 1 : at);
}

}  // namespace allot::json
