#pragma once

#include "aggregator/cluster/kinds/kinds.h"
#include "core/model/kinds/registration.h"
#include "shared/kube/client.h"

namespace allot {

/// An object of one of our kinds, as JSON. `spec` is JSON too.
std::string objectOf(const ApiResource& kind, const Meta& meta, std::string_view spec);

/// The spec of an ExtendedResource, as JSON.
std::string specOf(const Registration& registration);

/// Creates the object, or replaces its spec. Returns it as stored, or nothing where the cluster lacks the CRD.
std::optional<std::string> applySpec(kube::Client& client, const ApiResource& kind, const Meta& meta,
                                     std::string_view spec);

/// One that is gone already is no failure.
void deleteObject(kube::Client& client, const std::string& path);

}  // namespace allot
