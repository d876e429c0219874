#include "aggregator/api/messages/status.h"

#include "shared/json/typed.h"

namespace allot::api {
namespace {

/// Whole seconds are written without ".0", so that a client can read them into an integer.
json::Tree secondsOf(Duration duration) {
  if (duration % 1s == 0s) return duration / 1s;
  return inSeconds(duration);
}

/// Its format is defined beside the function with which the agent reads it.
json::Tree treeOf(const std::optional<CapacityInstruction>& instruction) {
  if (!instruction) return nullptr;
  return json::decode<json::Tree>(json::toText(*instruction));
}

}  // namespace

void write(json::Writer& out, const CallerMessage& message) {
  out.raw(json::encode(json::Tree{
      {"name", message.name},
      {"role", message.role},
      {"mayRegisterResources", message.mayRegisterResources},
  }));
}

void write(json::Writer& out, const StorageMessage& message) {
  out.raw(json::encode(json::Tree{
      {"state", message.full      ? "full"
                : message.damaged ? "damaged"
                                  : "ok"},
      {"clockInDoubt", message.clockInDoubt},
      {"format", message.format},
      {"fileBytes", message.fileSize},
      {"usedBytes", message.usedSize},
      {"maxBytes", message.maxSize},
      {"diskFreeBytes", message.diskFree},
      {"retentionSeconds", secondsOf(message.retention)},
      {"oldest", message.oldest},
      {"oldestSamples", message.oldestSamples},
      {"unsealedHours", message.unsealedHours},
      {"queuedReports", message.queuedReports},
  }));
}

void write(json::Writer& out, const ReceiptMessage& message) {
  out.raw(json::encode(json::Tree{
      {"duplicate", message.duplicate},
      {"extendedResources", treeOf(message.extendedResources)},
      {"sendDelaySeconds", secondsOf(message.sendDelay)},
  }));
}

}  // namespace allot::api
