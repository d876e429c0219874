#pragma once

#include <string>
#include <string_view>

#include "shared/base/text.h"

namespace allot::http {

/// Where a server is.
struct Origin {
  bool tls = false;
  std::string host;  ///< An IPv6 address has no brackets.
  std::string port;
  std::string prefix;  ///< A path that goes before every target, with no slash at its end.

  /// "host:port".
  std::string authority() const;
  /// The authority without the scheme's default port, with which some gateways don't find their virtual host.
  std::string hostHeader() const;
  std::string url() const;
};

/// Without a scheme, http.
Origin parseOrigin(std::string_view url);

using Query = ByName<std::string>;

struct Target {
  std::string path;  ///< Unescaped, as are the query's names and values.
  Query query;
};

/// Throws on bad escapes and on a parameter that is given twice.
Target parseTarget(std::string_view target);
/// `path` must be escaped already. Empty parameters are left out.
std::string makeTarget(std::string_view path, const Query& query);
std::string escape(std::string_view text);

}  // namespace allot::http
