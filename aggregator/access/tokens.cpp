#include "aggregator/access/tokens.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "shared/base/error.h"
#include "shared/base/log.h"
#include "shared/json/encoding.h"
#include "shared/program/endpoint.h"

namespace allot::access {
namespace {

using Role = api::Caller::Role;

constexpr size_t kShortestToken = 16;

void addLine(ByName<api::Caller>& callers, std::string_view line) {
  std::vector<std::string_view> words = split(line, ' ');
  words.erase(std::ranges::find_if(words, [](std::string_view word) { return word.starts_with('#'); }), words.end());
  if (words.empty()) return;
  if (words.size() != 3) refuse("must be ROLE NAME TOKEN");
  static const ByName<Role> kRoles{
      {"reader", Role::Reader}, {"administrator", Role::Administrator}, {"node", Role::Node}};
  const Role* role = lookup(kRoles, words[0]);
  if (role == nullptr) refuse("the role must be reader, administrator or node");
  if (words[2].size() < kShortestToken) refuse("the token must have {} characters or more", kShortestToken);
  const std::string name(words[1]);
  if (!callers.emplace(digestOf(words[2]), api::Caller{name, *role, *role == Role::Node ? name : ""}).second)
    refuse("an earlier line has the same token");
}

}  // namespace

std::string digestOf(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return {digest.begin(), digest.end()};
}

ByName<api::Caller> parseTokens(std::string text) {
  std::string rest(json::toUtf8(text));
  std::ranges::replace(rest, '\t', ' ');
  ByName<api::Caller> callers;
  for (size_t start = 0, number = 1; start < rest.size(); ++number) {
    const size_t end = std::min(rest.find_first_of("\r\n", start), rest.size());
    within(fmt::format("line {}", number),
           [&] { addLine(callers, std::string_view(rest).substr(start, end - start)); });
    start = end + (rest.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return callers;
}

Tokens::Tokens(const Sources& sources) : adminFile_(sources.tokenFile), listFile_(sources.listFile) {
  const std::string token = sources.tokenFile.empty() ? std::string(trim(sources.token)) : tokenIn(adminFile_);
  if (!token.empty()) adminDigest_ = digestOf(token);
  readList();
}

void Tokens::readList() {
  listed_ = within(listFile_.path(), [&] { return parseTokens(listFile_.content()); });
  if (listed_.empty() && !listFile_.path().empty()) log::warning("{} holds no token", listFile_.path());
}

std::optional<api::Caller> Tokens::find(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  try {
    if (adminFile_.changed()) adminDigest_ = digestOf(tokenIn(adminFile_));
    if (listFile_.changed()) {
      readList();
      log::info("{} now holds {}", listFile_.path(), counted(std::ssize(listed_), "token"));
    }
  } catch (const Error& error) {
    log::error("keeping the old tokens: {}", error.what());
  }
  if (const api::Caller* caller = lookup(listed_, digest)) return *caller;
  return digest == adminDigest_ ? std::optional(api::Caller{"token", Role::Administrator}) : std::nullopt;
}

}  // namespace allot::access
