#include "cli/print/money.h"

#include <fmt/core.h>

#include <cmath>

namespace allot::cli {
namespace {

double approximately(const json::Value& amount) { return std::strtod(amount.string().c_str(), nullptr); }

std::string roundedMoney(double amount) {
  int places = 2;
  while (places < 9 && amount != 0 && std::abs(amount) * std::pow(10, places) < 100) ++places;
  std::string text = fmt::format("{:.{}f}", amount, places);
  for (; places > 2 && text.ends_with('0'); --places) text.pop_back();
  return text;
}

}  // namespace

std::string moneyText(const json::Value& amount) { return amount ? roundedMoney(approximately(amount)) : "-"; }

std::vector<std::string> remarksOnCost(const json::Value& change) {
  std::vector<std::string> sentences;
  const std::string currency = change["currency"] ? " " + change["currency"].string() : "";
  for (const std::string what : {"nodes", "requests"}) {
    const std::string hourly = what + "PerHour";
    const std::string monthly = what + "PerMonth";
    const double perHour = approximately(change[hourly]);
    if (perHour == 0) continue;
    sentences.push_back(fmt::format("The {} cost {}{} {} each hour, which is {} a month.", what,
                                    roundedMoney(std::abs(perHour)), currency, perHour > 0 ? "more" : "less",
                                    roundedMoney(std::abs(approximately(change[monthly])))));
  }
  if (const std::vector<std::string> unpriced = change["unpricedNodes"].strings(); !unpriced.empty()) {
    sentences.push_back(fmt::format("The change in cost leaves out {} without a price, such as {}.",
                                    counted(std::ssize(unpriced), "node"), unpriced.front()));
  }
  return sentences;
}

}  // namespace allot::cli
