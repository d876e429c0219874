#include "shared/http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstdlib>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::http {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;  // Adding 16 selects gzip's header in place of zlib's.
constexpr int kGzipMemoryLevel = 6;

/// Runs `step`, which is zlib's `deflate` or `inflate`, until it has no more output. Returns its last result.
int runZlib(z_stream& stream, int (*step)(z_stream*, int), int flush, std::string_view input, std::string& output) {
  std::array<unsigned char, 16 << 10> space{};
  stream.next_in = reinterpret_cast<const unsigned char*>(input.data());
  stream.avail_in = static_cast<unsigned>(input.size());
  int result = Z_OK;
  do {
    stream.next_out = space.data();
    stream.avail_out = space.size();
    result = step(&stream, flush);
    output.append(reinterpret_cast<const char*>(space.data()), space.size() - stream.avail_out);
  } while (stream.avail_out == 0 && result == Z_OK);
  return result;
}

}  // namespace

bool acceptsGzip(std::string_view acceptEncoding) {
  const std::string codings = lowercase(acceptEncoding);
  bool acceptsAny = false;
  for (const std::string_view coding : split(codings, ',')) {
    const std::string_view name = trim(coding.substr(0, coding.find(';')));
    const std::string weight(between(coding, "q=", ";").value_or("1"));
    const bool accepted = std::strtod(weight.c_str(), nullptr) > 0;
    if (name == "gzip") return accepted;
    if (name == "*") acceptsAny = accepted;
  }
  return acceptsAny;
}

GzipEncoder::GzipEncoder() : stream_(std::make_unique<z_stream>()) {
  const int result =
      deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kGzipMemoryLevel, Z_DEFAULT_STRATEGY);
  if (result != Z_OK) fail(Fault::Internal, "can't compress: {}", zError(result));
}

GzipEncoder::~GzipEncoder() { deflateEnd(stream_.get()); }

std::string GzipEncoder::add(std::string_view text) {
  std::string bytes;
  runZlib(*stream_, deflate, Z_NO_FLUSH, text, bytes);
  return bytes;
}

std::string GzipEncoder::finish() {
  std::string bytes;
  runZlib(*stream_, deflate, Z_FINISH, {}, bytes);
  return bytes;
}

GzipDecoder::GzipDecoder() : stream_(std::make_unique<z_stream>()) {
  const int result = inflateInit2(stream_.get(), kGzipWindowBits);
  if (result != Z_OK) fail(Fault::Internal, "can't decompress: {}", zError(result));
}

GzipDecoder::~GzipDecoder() { inflateEnd(stream_.get()); }

std::string GzipDecoder::add(std::string_view bytes) {
  std::string text;
  const int result = runZlib(*stream_, inflate, Z_NO_FLUSH, bytes, text);
  ended_ = result == Z_STREAM_END;
  const bool needsMore = result == Z_OK || result == Z_BUF_ERROR;
  if ((!ended_ && !needsMore) || stream_->avail_in > 0) fail(Fault::Unreachable, "the compressed answer is damaged");
  return text;
}

void GzipDecoder::finish() const {
  if (!ended_) fail(Fault::Unreachable, "the compressed answer is cut short");
}

}  // namespace allot::http
