#include "shared/http/url.h"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "shared/base/error.h"
#include "shared/http/query.h"

namespace allot::http {

namespace urls = boost::urls;

std::string Origin::authority() const {
  return contains(host, ":") ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::string Origin::hostHeader() const {
  const std::string whole = authority();
  return port == (tls ? "443" : "80") ? whole.substr(0, whole.rfind(':')) : whole;
}

std::string Origin::url() const { return fmt::format("{}://{}{}", tls ? "https" : "http", authority(), prefix); }

Origin parseOrigin(std::string_view url) {
  const std::string whole = fmt::format("{}{}", contains(url, "://") ? "" : "http://", trim(url));
  // What was given is not shown, since it may hold a secret.
  if (whole.find_first_of("@?") != std::string::npos)
    refuse("a server's URL can't hold a password or a query: write it like http://127.0.0.1:7740");
  const auto parsed = urls::parse_uri(whole);
  const bool tls = parsed && parsed->scheme_id() == urls::scheme::https;
  if (!parsed || (!tls && parsed->scheme_id() != urls::scheme::http) || parsed->encoded_host().empty() ||
      (parsed->has_port() && parsed->port_number() == 0)) {
    refuse("{} is not a server's URL: write it like http://127.0.0.1:7740", quote(url));
  }
  Origin origin{tls, parsed->host_address(), std::string(parsed->port()), std::string(parsed->encoded_path())};
  if (origin.port.empty()) origin.port = tls ? "443" : "80";
  while (origin.prefix.ends_with('/')) origin.prefix.pop_back();
  return origin;
}

Target parseTarget(std::string_view target) {
  const auto parsed = urls::parse_origin_form(target);
  if (!parsed) refuse("the path or the query holds a character that must be escaped");
  const auto decode = [](urls::pct_string_view text) { return text.decode(urls::encoding_opts(true)); };
  Target result{.path = parsed->path()};
  for (const auto parameter : parsed->encoded_params()) {
    if (!parameter.key.empty()) addValue(result.query, decode(parameter.key), decode(parameter.value));
  }
  return result;
}

std::string makeTarget(std::string_view path, const Query& query) {
  std::string target(path);
  for (const auto& entry : query) {
    for (const std::string& value : valuesOf(query, entry.first)) {
      target += fmt::format("{}{}={}", target.size() == path.size() ? '?' : '&', entry.first, escape(value));
    }
  }
  return target;
}

std::string escape(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

}  // namespace allot::http
