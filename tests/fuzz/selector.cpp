#include "core/model/selector.h"

#include "tests/fuzz/target.h"

void allot::fuzz::run(std::string_view input) {
  const auto selector = unlessRefused([&] { return parseSelector(input); });
  if (!selector) return;
  require(parseSelector(formatSelector(*selector)) == *selector, "a printed selector reads back the same");
  for (const Requirement& requirement : *selector) {
    using enum Requirement::Operator;
    const bool wantsAbsence = requirement.op == NotIn || requirement.op == DoesNotExist;
    require(matches({requirement}, {}) == wantsAbsence, "only a negation matches an object without labels");
    for (const auto& value : requirement.values) {
      require(matches({requirement}, {{requirement.key, value}}) == (requirement.op == In),
              "a listed value satisfies equality alone");
    }
  }
}
