#include "shared/http/long_body.h"

#include <atomic>
#include <memory>
#include <utility>

#include "shared/base/compress.h"
#include "shared/http/gzip.h"

namespace allot::http {
namespace {

constexpr size_t kLongBody = 4 * kFrameLength;
constexpr size_t kShortestForGzip = 1400;           // Anything shorter fits in one packet anyway.
constexpr size_t kMaxPlainBytes = size_t{8} << 20;  // The nodes view of 5,000 nodes fits.

/// Counts as so many bytes of plain frames for as long as it lives.
class PlainShare {
 public:
  explicit PlainShare(size_t bytes) : bytes_(bytes), fits_((held() += bytes) <= kMaxPlainBytes) {}
  PlainShare(PlainShare&&) = delete;
  ~PlainShare() { held() -= bytes_; }

  bool fits() const { return fits_; }

 private:
  static std::atomic<size_t>& held() {
    static std::atomic<size_t> bytes = 0;
    return bytes;
  }

  size_t bytes_;
  bool fits_;
};

PackedBody::Frame frameOf(std::string_view text) {
  if (auto share = std::make_shared<PlainShare>(text.size()); share->fits()) return {std::string(text), share};
  return {compress(text)};
}

/// Gives a packed body as pieces of gzip, and frees each frame that it has read.
class GzipPieces {
 public:
  explicit GzipPieces(PackedBody body) : frames_(std::move(body.frames)) {}

  std::string next() {
    if (finished_) return {};
    std::string piece, buffer;
    while (piece.size() < kFrameLength / 4 && position_ < frames_.size())
      piece += encoder_.add(textOf(std::exchange(frames_[position_++], {}), buffer));
    finished_ = position_ == frames_.size();
    return finished_ ? piece + encoder_.finish() : piece;
  }

 private:
  std::vector<PackedBody::Frame> frames_;
  size_t position_ = 0;
  bool finished_ = false;
  GzipEncoder encoder_;
};

}  // namespace

void packIfLong(Response& response) {
  if (response.packed.frames.empty() && response.body.size() < kLongBody) return;
  std::string_view rest = response.body;
  while (!rest.empty()) {
    // A short remainder goes into the last frame, since it would compress badly alone.
    const size_t length = rest.size() < 2 * kFrameLength ? rest.size() : kFrameLength;
    response.packed.frames.push_back(frameOf(rest.substr(0, length)));
    rest.remove_prefix(length);
  }
  response.packed.length += response.body.size();
  std::string().swap(response.body);
}

std::string_view textOf(const PackedBody::Frame& frame, std::string& buffer) {
  if (frame.plainShare) return frame.bytes;
  buffer = decompress(frame.bytes);
  return buffer;
}

std::string unpackBody(Response response) {
  if (response.packed.frames.empty()) return std::move(response.body);
  std::string body, buffer;
  body.reserve(response.packed.length + response.body.size());
  for (const PackedBody::Frame& frame : response.packed.frames) body += textOf(frame, buffer);
  body += response.body;
  return body;
}

void encodeAsGzip(Response& response) {
  const std::string_view type = header(response.headers, "content-type");
  if (response.stream || response.pieces || (type != "application/json" && !type.starts_with("text/"))) return;
  if (response.packed.length + response.body.size() < kShortestForGzip) return;

  response.headers["content-encoding"] = "gzip";
  response.headers["vary"] = "accept-encoding";
  if (response.packed.frames.empty()) {
    GzipEncoder encoder;
    response.body = encoder.add(response.body);
    response.body += encoder.finish();
  } else {
    response.pieces = [pieces = std::make_shared<GzipPieces>(std::exchange(response.packed, {}))] {
      return pieces->next();
    };
  }
}

}  // namespace allot::http
