#pragma once

#include "aggregator/access/user.h"

namespace allot::access {

/// A caller's wish to be taken for somebody else, by the API server's rules.
struct Impersonation {
  User user;
  std::vector<ResourceAttributes> rights;  ///< The caller needs all of these.
};

/// Reads the value of http::kImpersonationHeader. Throws, naming the field.
Impersonation readImpersonation(std::string_view header);

}  // namespace allot::access
