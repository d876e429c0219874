#pragma once

#include <vector>

#include "shared/base/text.h"
#include "shared/base/time.h"

namespace allot::remote {

/// The body of a request of remote write 1.0: three small protobuf messages, in a Snappy block.
class WriteRequest {
 public:
  /// Empty labels are left out. `samples` are in order of time.
  void add(const ByName<std::string>& labels, const std::vector<std::pair<Time, double>>& samples);
  int64_t samples() const { return samples_; }
  std::string body() const;

 private:
  std::string message_;
  int64_t samples_ = 0;
};

}  // namespace allot::remote
