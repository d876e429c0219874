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

  /// Of the last pair that matched: the two files are seldom replaced in the same instant.
  SSL_CTX* context();

 private:
  void load();

  WatchedFile certificate_, key_;
  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace allot::http
