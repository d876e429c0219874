#pragma once

#include <string_view>

namespace allot {

/// Kubernetes' rule for the names of nodes and most objects, and for domains.
bool isDnsSubdomain(std::string_view text);
/// Up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end; or empty.
bool isLabelValue(std::string_view text);
/// A label value that is not empty, with an optional domain and '/' before it.
bool isLabelKey(std::string_view text);

}  // namespace allot
