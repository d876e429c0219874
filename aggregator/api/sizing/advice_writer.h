#pragma once

#include "core/cost/change.h"
#include "core/sizing/trial/advice.h"
#include "shared/json/writer.h"

namespace allot::api {

class AdviceWriter {
 public:
  /// With `isLimited`, it leaves out what a trial has found about nodes.
  AdviceWriter(MeanRates rates, bool isLimited) : rates_(std::move(rates)), isLimited_(isLimited) {}

  void writeContainer(json::Writer& out, const SizingAdvice& advice, const Recommendation& it) const;
  void writeWorkload(json::Writer& out, const SizingAdvice& advice) const;
  /// What the patch takes off the cost of its pods' requests. Empty without prices.
  std::optional<Money> savedPerMonth(const SizingAdvice& advice) const;

 private:
  std::vector<std::string> notesOf(const SizingAdvice& advice) const;
  std::optional<Money> perMonth(const Amounts& freed) const;

  MeanRates rates_;
  bool isLimited_;
};

}  // namespace allot::api
