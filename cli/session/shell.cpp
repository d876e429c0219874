#include "cli/session/shell.h"

#include <fmt/core.h>

#include <algorithm>

namespace allot::cli {

std::string shellWord(std::string_view text) {
  const auto isPlain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("-._/:=", {&c, 1});
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain)) return std::string(text);
  std::string word = "'";
  for (const char c : printable(text)) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::string flagsOfKubectl(const kube::ConfigChoice& kube) {
  std::vector<std::string> flags;
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) flags.push_back(shellWord(fmt::format("--{}={}", flag, value)));
  };
  add("kubeconfig", kube.kubeconfig);
  add("context", kube.context);
  add("as", kube.impersonation.user);
  add("as-uid", kube.impersonation.uid);
  for (const std::string& group : kube.impersonation.groups) add("as-group", group);
  return join(flags, " ");
}

}  // namespace allot::cli
