#include "aggregator/web/pages.h"

#include <algorithm>

#include "aggregator/web/files.h"

namespace allot::web {
namespace {

/// Nothing inline and nothing from elsewhere. Only lit-html may make markup, and it does so only from literals.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types lit-html";

std::string typeOf(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/plain; charset=utf-8";
}

}  // namespace

std::optional<http::Response> serve(const http::Request& request) {
  std::string_view path = std::string_view(request.target).substr(0, request.target.find('?'));
  if (path == "/") path = "/index.html";
  const auto all = files();
  const auto file = std::ranges::find(all, path, &File::path);
  if (request.method != "GET" || file == all.end()) return std::nullopt;
  return http::Response{.headers = {{"content-type", typeOf(path)},
                                    {"content-security-policy", kPolicy},
                                    {"referrer-policy", "no-referrer"}},
                        .body = std::string(file->text)};
}

}  // namespace allot::web
