#include "shared/model/names.h"

#include <algorithm>

#include "shared/base/text.h"

namespace allot {
namespace {

bool isLowerOrDigit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }
bool isLetterOrDigit(char c) { return isLowerOrDigit(c) || (c >= 'A' && c <= 'Z'); }

bool isWord(std::string_view text, bool (*isAllowedAtEnds)(char), std::string_view alsoAllowedInside) {
  return !text.empty() && isAllowedAtEnds(text.front()) && isAllowedAtEnds(text.back()) &&
         std::ranges::all_of(
             text, [&](char c) { return isAllowedAtEnds(c) || alsoAllowedInside.find(c) != std::string_view::npos; });
}

}  // namespace

bool isDnsSubdomain(std::string_view text) {
  return text.size() <= 253 && isWord(text, isLowerOrDigit, "-.") && !contains(text, "..") && !contains(text, ".-") &&
         !contains(text, "-.");
}

bool isLabelValue(std::string_view text) {
  return text.empty() || (text.size() <= 63 && isWord(text, isLetterOrDigit, "-_."));
}

bool isLabelKey(std::string_view text) {
  if (const size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (!isDnsSubdomain(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && isLabelValue(text);
}

}  // namespace allot
