#pragma once

#include <openssl/types.h>

#include <memory>

#include "shared/base/watched_file.h"

namespace allot::http {

/// A server's certificate and key, from PEM files that may be replaced at any time. For one thread at a time.
class Certificate {
 public:
  /// Throws where they can't be used.
  Certificate(std::string certificateFile, std::string keyFile);

  /// Uses the last certificate and key that matched each other, because the two files are not replaced atomically.
  SSL_CTX* context();

 private:
  void load();

  WatchedFile certificate_;
  WatchedFile key_;
  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace allot::http
