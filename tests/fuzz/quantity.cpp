#include "shared/model/quantity.h"

#include "tests/fuzz/target.h"

void allot::fuzz::run(std::string_view input) {
  const auto quantity = unlessRefused([&] { return Quantity::parse(input); });
  if (!quantity) return;
  const Amount bytes = quantity->amount(kMemory);
  require(bytes >= Amount(0) && quantity->amount(kCpu) >= bytes, "no amount is negative or wraps round");
  require(quantity->isZero() == (bytes == Amount(0)), "rounding up never gives nothing for something");
  const Quantity printed = Quantity::parse(formatQuantity(bytes));
  require(printed.amount(kMemory) == bytes, "a printed amount reads back the same");
  require(quantity->isWhole() ? printed == *quantity : *quantity < printed, "only a fraction is rounded, and upward");
}
