#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/json/writer.h"
#include "shared/model/extended.h"

// The messages that are about the aggregator itself.
namespace allot::api {

struct CallerMessage {
  std::string name;
  std::string_view role;
  bool mayRegisterResources = false;
};

struct StorageMessage {
  bool full = false;
  bool damaged = false;
  bool clockInDoubt = false;
  int64_t format = 0;
  Bytes fileSize;
  Bytes usedSize;
  std::optional<Bytes> maxSize;
  std::optional<Bytes> diskFree;
  Duration retention{};
  std::optional<Time> oldest;
  std::optional<Time> oldestSamples;
  int64_t unsealedHours = 0;
  int64_t queuedReports = 0;
};

/// What an agent gets back for a report.
struct ReceiptMessage {
  bool duplicate = false;
  std::optional<CapacityInstruction> extendedResources;
  Duration sendDelay{};
};

void write(json::Writer& out, const CallerMessage& message);
void write(json::Writer& out, const StorageMessage& message);
void write(json::Writer& out, const ReceiptMessage& message);

}  // namespace allot::api
