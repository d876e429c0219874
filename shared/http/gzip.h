#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace allot::http {

/// Whether the value of an Accept-Encoding header allows gzip.
bool acceptsGzip(std::string_view acceptEncoding);

class GzipEncoder {
 public:
  GzipEncoder();
  GzipEncoder(GzipEncoder&&) = delete;
  ~GzipEncoder();

  /// Returns the output that is ready, which may be none.
  std::string add(std::string_view text);
  /// Returns the rest of the output.
  std::string finish();

 private:
  std::unique_ptr<z_stream_s> stream_;
};

class GzipDecoder {
 public:
  GzipDecoder();
  GzipDecoder(GzipDecoder&&) = delete;
  ~GzipDecoder();

  /// Returns the text that is ready. It throws if the bytes are damaged.
  std::string add(std::string_view bytes);
  /// Throws unless the end has come, with the right checksum.
  void finish() const;

 private:
  std::unique_ptr<z_stream_s> stream_;
  bool ended_ = false;
};

}  // namespace allot::http
