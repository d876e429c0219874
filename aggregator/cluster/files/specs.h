#pragma once

#include <optional>
#include <string>

#include "shared/base/time.h"

namespace allot {

/// An object, cut down to its stored fields.
struct Spec {
  std::string kind, key;
  std::string text;
  std::optional<Time> since;  ///< Of an object in a file that says when it was created.
};

/// Is told of each object as it is read, so that a past moment can be put together again. Thread-safe.
class SpecSink {
 public:
  virtual ~SpecSink() = default;
  /// Whatever of `source` is not noted between these two calls is gone.
  virtual void listBegan(std::string_view source) = 0;
  virtual void listEnded(std::string_view source) = 0;
  virtual void note(std::string_view source, Spec spec) = 0;
  virtual void gone(std::string_view source, const std::string& key) = 0;
};

}  // namespace allot
