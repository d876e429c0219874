#pragma once

#include "core/model/kinds/builtin.h"
#include "shared/json/value.h"

// Decoders for Kubernetes' small kinds. They leave `meta` empty, and throw naming the field.
namespace allot {

DisruptionBudget readBudget(const json::Value& object);
Namespace readNamespace(const json::Value& object);
/// Takes an Event of the core API or of events.k8s.io.
PodEvent readEvent(const json::Value& object);

}  // namespace allot
