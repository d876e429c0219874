#include "aggregator/store/remote/store.h"

#include <algorithm>

#include "shared/base/error.h"

namespace allot::remote {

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
