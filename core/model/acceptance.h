#pragma once

#include <string>
#include <vector>

#include "shared/base/time.h"

namespace allot {

constexpr std::string_view kAcceptAnnotation = "allot.dev/accept";
constexpr std::string_view kAcceptReasonAnnotation = "allot.dev/accept-reason";
constexpr std::string_view kAcceptUntilAnnotation = "allot.dev/accept-until";

/// The types of findings that somebody has accepted for an object.
struct AcceptedTypes {
  std::vector<std::string> types;
  std::string reason;
  std::optional<Time> until;
  std::string error;  ///< Why it can't be used. It then accepts nothing.
  bool operator==(const AcceptedTypes&) const = default;
};

}  // namespace allot
