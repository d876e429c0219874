#pragma once

#include "core/model/kinds/sizing_policy.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot {

/// Throws, naming the field, on anything wrong or unknown in its spec.
SizingPolicy readSizingPolicy(const json::Value& object);
Vpa readVpa(const json::Value& object);

/// Such as "250m" or "512Mi". It is exact.
std::string quantityText(std::string_view resource, Amount amount);
/// As a container's `resources`.
void write(json::Writer& out, const ContainerSize& size);
PodSize readPodSize(const json::Value& value);

std::string formatResizeRecord(const ResizeRecord& record);
/// A pod whose annotation is damaged counts as one that was never resized.
std::optional<ResizeRecord> parseResizeRecord(std::string_view text);

}  // namespace allot
