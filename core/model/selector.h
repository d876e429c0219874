#pragma once

#include <string>
#include <vector>

#include "shared/base/text.h"

namespace allot {

using Labels = ByName<std::string>;

struct Requirement {
  enum class Operator { In, NotIn, Exists, DoesNotExist, Gt, Lt };
  std::string key;
  Operator op = Operator::In;
  std::vector<std::string> values;
  bool operator==(const Requirement&) const = default;
};

/// All must hold. An empty one matches everything.
using Selector = std::vector<Requirement>;

/// As `kubectl -l` takes it: "a=b,c!=d,e in (f,g),!h". Throws on bad syntax.
Selector parseSelector(std::string_view text);

Selector selectorOf(const Labels& labels);
/// As `parseSelector` takes it.
std::string formatSelector(const Selector& selector);

bool matches(const Selector& selector, const Labels& labels);
bool includes(const Labels& labels, const Labels& wanted);

}  // namespace allot
