#pragma once

#include <string>
#include <vector>

namespace allot::cli {

/// A server's certificate and the private authority behind it, as PEM text.
struct Certificates {
  std::string authority, authorityKey, certificate, key;
  bool operator==(const Certificates&) const = default;
};

/// `old` where it is whole, covers `hosts` (names or addresses) and has a year to run. Otherwise a new certificate for
/// ten years, under the old authority if that is still good, so that clients go on trusting it.
///
/// Throws where `old` has a certificate that didn't come from here: it isn't ours to replace.
Certificates renew(const Certificates& old, const std::vector<std::string>& hosts);

}  // namespace allot::cli
