#pragma once

#include "core/model/requests.h"

// Admission compares and prints exact quantities, where the rest of Allot counts in whole units.
namespace allot {

int64_t thousandthsOf(Quantity quantity);
Quantity quantityOf(std::string_view resource, Amount amount);
Quantities quantitiesOf(const Amounts& amounts);

/// Whether `resource` is measured in bytes.
bool isInBytes(std::string_view resource);
/// As the API server prints it: "1500m", "2", "512Mi", "1G".
std::string canonicalText(std::string_view resource, Quantity quantity);

/// The resources of a pod that has been admitted, as far as its effective requests tell.
PodResourceSpec resourceSpecOf(const EffectiveRequests& effective);
PodResourceSpec::ContainerSpec containerSpecOf(const Container& container);

}  // namespace allot
