#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/accounting/summary.h"
#include "core/model/object.h"
#include "shared/json/writer.h"

// The messages about policies, domains, schedules and the placement of pods.
namespace allot::api {

struct SubsetMessage {
  std::string name;
  std::optional<int64_t> maxReplicas;
  std::optional<double> maxReplicasRatio;
  int64_t pods = 0;
  int64_t waiting = 0;
  Amounts podRequests;
  int64_t nodes = 0;
  ResourceSummary resources;  ///< Of the subset's nodes.
};

struct PolicyMessage {
  Meta meta;
  std::string status;   ///< JSON, as the controller writes it to the object.
  int64_t outside = 0;  ///< Pods on a node of no subset.
  int64_t gated = 0;
  std::vector<SubsetMessage> subsets;
};

struct DomainMessage {
  Meta meta;
  std::vector<std::string> schedulerNames;
  std::vector<std::string> nodeSelector;  ///< Each is KEY:VALUE.
  bool exclusive = false;
  bool enforce = false;
  bool volcano = false;
  std::vector<std::string> nodes;
  int64_t pods = 0;
  int64_t pending = 0;
  Amounts podRequests;
  ResourceSummary resources;  ///< Of the domain's nodes.
};

struct ScheduleMessage {
  Meta meta;
  std::string status;  ///< JSON, as the controller writes it to the object.
};

/// Whether one object of a manifest is valid.
struct CheckMessage {
  std::optional<std::string> file;
  std::string object;
  std::optional<std::string> error;
};

/// What would keep a drain from finishing.
struct BlockerMessage {
  std::string object;
  std::string reason;
  std::string code;
};

struct EventMessage {
  std::optional<Time> time;
  std::string source;
  std::string reason;
  std::string message;
};

struct ReleasedPodMessage {
  std::string ns;
  std::string name;
};

void write(json::Writer& out, const PolicyMessage& message);
void write(json::Writer& out, const DomainMessage& message);
void write(json::Writer& out, const ScheduleMessage& message);
void write(json::Writer& out, const CheckMessage& message);
void write(json::Writer& out, const BlockerMessage& message);
void write(json::Writer& out, const EventMessage& message);
void write(json::Writer& out, const ReleasedPodMessage& message);

}  // namespace allot::api
