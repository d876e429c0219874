#pragma once

#include "aggregator/cluster/kinds/kinds.h"

// The lists of kinds, and what their entries are made with.
namespace allot {

std::vector<KindDefinition> workloadKinds();
std::vector<KindDefinition> admissionKinds();
std::vector<KindDefinition> storageKinds();
std::vector<KindDefinition> deviceKinds();
std::vector<KindDefinition> schedulerKinds();

template <class Kind>
std::shared_ptr<Object> withMeta(Kind object, Meta&& meta) {
  object.meta = std::move(meta);
  return std::make_shared<Kind>(std::move(object));
}

/// For a decoder that takes the whole object.
template <auto read>
std::shared_ptr<Object> fromObject(const json::Value& object, Meta meta) {
  return withMeta(read(object), std::move(meta));
}

/// For a decoder that takes the spec.
template <auto read>
std::shared_ptr<Object> fromSpec(const json::Value& object, Meta meta) {
  return withMeta(read(object["spec"]), std::move(meta));
}

/// For a kind whose status changes all the time, and of which Allot reads only the spec.
template <auto decode>
std::shared_ptr<Object> ignoringStatus(const json::Value& object, Meta meta) {
  meta.fingerprint = object["spec"].dump();
  return decode(object, std::move(meta));
}

}  // namespace allot
