#pragma once

#include <list>

#include "cli/contexts/ask.h"
#include "shared/json/value.h"

namespace allot::cli {

/// The answers of several clusters, parsed.
class MergedAnswer {
 public:
  struct Part {
    explicit Part(ClusterAnswer given);
    std::string cluster;
    std::optional<Error> failure;
    json::Parser parser;
    json::Value answer;  ///< It has no members after a failure.
  };

  explicit MergedAnswer(std::vector<ClusterAnswer> answers);

  const std::list<Part>& parts() const { return parts_; }
  bool isComplete() const;
  /// Those of all clusters, each with its cluster's name in front.
  std::vector<std::string> warnings() const;
  /// One answer, in which each item and each notice has a `cluster`. What else a cluster has said is in `clusters`.
  std::string json() const;

 private:
  /// One no makes a no. Otherwise a cluster that can't tell, or gave no answer, makes it unknown.
  std::string_view verdict() const;

  std::list<Part> parts_;
};

}  // namespace allot::cli
