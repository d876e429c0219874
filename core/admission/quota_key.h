#pragma once

#include "core/model/kinds/admission.h"
#include "core/model/kinds/claim.h"

// What a quota's keys and scopes mean.
namespace allot {

/// A key of a quota's `hard`, such as "requests.cpu". It is a view of that text.
struct QuotaKey {
  enum class Counts {
    Pods,        ///< Those that have not finished.
    PodObjects,  ///< Finished ones too.
    Requests,
    Limits,
    Claims,
    Storage,
    Other,  ///< Objects of another kind, mostly.
  };

  explicit QuotaKey(std::string_view text);

  bool isOfPods() const { return counts <= Counts::Limits; }
  bool isOfClaims() const { return counts == Counts::Claims || counts == Counts::Storage; }
  Amount amountOf(const Pod& pod) const;
  Amount amountOf(const StorageRequest& claim) const;
  /// The containers that lack a value which this key makes each of them state, in order of name.
  std::vector<std::string> containersWithoutValue(const Pod& pod) const;

  std::string_view name;
  Counts counts = Counts::Other;
  std::string_view resource;      ///< It gives the unit. Empty for a number of objects.
  std::string_view storageClass;  ///< Empty where claims of every class count.
};

bool isInScope(const ResourceQuota& quota, const Pod& pod);
bool hasScope(const ResourceQuota& quota, std::string_view scope);

}  // namespace allot
