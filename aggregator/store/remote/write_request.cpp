#include "aggregator/store/remote/write_request.h"

#include <snappy-c.h>

#include <bit>

namespace allot::remote {
namespace {

void putNumber(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void putBytes(std::string& out, unsigned field, std::string_view bytes) {
  putNumber(out, field << 3 | 2);
  putNumber(out, bytes.size());
  out += bytes;
}

}  // namespace

void WriteRequest::add(const ByName<std::string>& labels, const std::vector<std::pair<Time, double>>& samples) {
  if (samples.empty()) return;
  std::string series, part;
  for (const auto& [name, value] : labels) {
    if (value.empty()) continue;
    part.clear();
    putBytes(part, 1, name);
    putBytes(part, 2, value);
    putBytes(series, 1, part);
  }
  for (const auto& [time, value] : samples) {
    part.clear();
    putNumber(part, 1 << 3 | 1);
    for (int shift = 0; shift < 64; shift += 8) part += static_cast<char>(std::bit_cast<uint64_t>(value) >> shift);
    putNumber(part, 2 << 3);
    putNumber(part, time.time_since_epoch().count());
    putBytes(series, 2, part);
  }
  putBytes(message_, 1, series);
  samples_ += std::ssize(samples);
}

std::string WriteRequest::body() const {
  size_t size = snappy_max_compressed_length(message_.size());
  std::string block(size, '\0');
  snappy_compress(message_.data(), message_.size(), block.data(), &size);
  block.resize(size);
  return block;
}

}  // namespace allot::remote
