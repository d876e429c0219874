#include "aggregator/store/remote/store.h"

#include <algorithm>
#include <array>

#include "shared/base/error.h"

namespace allot::remote {

Url parseUrl(std::string_view text) {
  text = trim(text);
  const size_t mark = text.find('?');
  const std::string query(mark == std::string_view::npos ? "" : text.substr(mark + 1));
  const std::string_view afterScheme = contains(text, "://") ? text.substr(text.find("://") + 3) : text;
  if (contains(afterScheme.substr(0, afterScheme.find('/')), "@"))
    refuse("the URL can't hold a password: give --remote-username and --remote-password-file");
  http::parseTarget("/?" + query);  // This refuses what must be escaped.
  return {http::parseOrigin(text.substr(0, mark)), query};
}

http::Headers parseHeaders(const std::vector<std::string>& headers) {
  static const std::vector<std::string_view> kOwn = split(
      "host connection user-agent content-length content-type content-encoding transfer-encoding "
      "x-prometheus-remote-write-version",
      ' ');
  const auto fitsName = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  const auto isControl = [](unsigned char c) { return std::iscntrl(c) != 0; };
  http::Headers parsed;
  for (const std::string_view text : headers) {
    const size_t colon = text.find(':');
    const std::string name = lowercase(trim(text.substr(0, colon)));
    const std::string_view value = colon == std::string_view::npos ? "" : trim(text.substr(colon + 1));
    if (name.empty() || value.empty() || !std::ranges::all_of(name, fitsName) || std::ranges::any_of(value, isControl))
      refuse("a header must be NAME:VALUE, with a name of letters, digits, - and _");
    if (std::ranges::count(kOwn, name) > 0) refuse("Allot sets the header {} itself", name);
    if (!parsed.emplace(name, value).second) refuse("the header {} is given twice", name);
  }
  return parsed;
}

void checkSettings(const Store& store) {
  const http::Headers headers = within("--remote-header", [&] { return parseHeaders(store.headers); });
  if (store.username.empty() != store.passwordFile.empty())
    refuse("give both --remote-username and --remote-password-file");
  if (contains(store.username, ":")) refuse("--remote-username: it can't hold a colon");
  const std::array ways{!store.username.empty(), !store.credentials.tokenFile.empty(),
                        headers.contains("authorization")};
  if (std::ranges::count(ways, true) > 1)
    refuse("give only one of --remote-token-file, --remote-username and an Authorization header");
  if (!store.passwordFile.empty())
    within("--remote-password-file", [&] { passwordIn(WatchedFile(store.passwordFile)); });
}

std::string passwordIn(const WatchedFile& file) {
  const std::string_view password = trim(file.content());
  if (password.empty() || contains(password, "\n")) refuse("{} must hold one line, the password", file.path());
  return std::string(password);
}

std::pair<std::string, std::string> parseLabel(std::string_view text) {
  const std::string name(text.substr(0, text.find('=')));
  const auto plain = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  if (name.empty() || name.size() + 1 >= text.size() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, plain)) {
    refuse("{} must be NAME=VALUE, with a name of letters, digits and _", quote(text));
  }
  if (std::ranges::count(split("level node namespace pod container cgroup workload workload_kind resource figure", ' '),
                         name) > 0)
    refuse("history has a label {} of its own", quote(name));
  return {name, std::string(text.substr(name.size() + 1))};
}

}  // namespace allot::remote
