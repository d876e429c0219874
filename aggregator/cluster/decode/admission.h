#pragma once

#include "core/model/kinds/admission.h"
#include "shared/json/value.h"

namespace allot {

/// `object` is a pod or a template.
std::shared_ptr<const AdmissionFields> readAdmissionFields(const json::Value& object);

LimitRange readLimitRange(const json::Value& spec);
ResourceQuota readQuota(const json::Value& object);
RuntimeClass readRuntimeClass(const json::Value& object);
PriorityClass readPriorityClass(const json::Value& object);

}  // namespace allot
