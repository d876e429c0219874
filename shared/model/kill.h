#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/base/time.h"
#include "shared/model/units.h"

namespace allot {

namespace json {
class Value;
class Writer;
}  // namespace json

enum class KillKind { Oom, Eviction, SystemdOomd };
/// Whose memory ran out: that of the victim's own cgroup, of a cgroup above it, or of the whole node.
enum class KillScope { Own, Parent, Node };

std::string_view nameOf(KillKind kind);
/// "limit" or "node".
std::string_view causeOf(KillScope scope);

struct MemorySample {
  Time time;
  Bytes used;
};

struct MemoryUser {
  std::string cgroup;
  std::string ns;
  std::string pod;
  std::string container;
  Bytes used;
};

struct AboveRequest {
  std::string name;  ///< Pod/NAMESPACE/NAME, or the path of a cgroup, which requests nothing.
  Bytes used, request;
};

/// One kill. Text that is not known is empty.
struct Kill {
  std::string id;  ///< Unique on its node, and the same however often the kill is read.
  KillKind kind = KillKind::Oom;
  Time time;
  std::string node;
  std::string cgroup;
  std::string podUid;
  std::string containerId;
  std::string ns;
  std::string pod;
  std::string container;
  std::string process;
  std::optional<int64_t> pid;
  std::optional<int64_t> processes;  ///< More than one where a cgroup was killed as a group.
  std::optional<Bytes> processMemory;
  KillScope scope = KillScope::Own;
  std::optional<Bytes> limit;  ///< The limit that was hit.
  std::string limitCgroup;
  bool inferred = false;             ///< The cause or the process is the likeliest one; no source stated it.
  std::vector<std::string> sources;  ///< kernel-log, cgroup, pod-status, journal
  std::string message;
  std::vector<MemorySample> memory;                  ///< The victim's last minute.
  std::vector<MemoryUser> largest;                   ///< The node's largest users at that moment.
  std::optional<AboveRequest> furthestAboveRequest;  ///< Where the node ran out of memory. The aggregator adds it.
};

/// One sentence, without a full stop. It names nobody but the victim.
std::string describe(const Kill& kill);

/// The members of a kill's JSON object, for a caller that adds its own.
void writeFields(json::Writer& out, const Kill& kill);
void write(json::Writer& out, const Kill& kill);
Kill readKill(const json::Value& value);

}  // namespace allot
