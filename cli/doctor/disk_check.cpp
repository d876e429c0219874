#include "cli/doctor/checks.h"
#include "cli/doctor/examined.h"
#include "core/model/notice_codes.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

constexpr Bytes kLeastFree{int64_t{64} << 20};

Diagnosis diagnoseSpace(const json::Value& storage, const std::string& makeRoom) {
  const Bytes file(storage["fileBytes"].integer().value_or(0));
  const std::optional<Bytes> free = unitOf<Bytes>(storage["diskFreeBytes"].integer());
  const std::optional<Bytes> max = unitOf<Bytes>(storage["maxBytes"].integer());
  if (!free) return Diagnosis::unknown("the aggregator doesn't say how much is free", "Upgrade the aggregator.");
  const std::string figures = fmt::format("history takes {}, and {} is free", display(file), display(*free));
  const bool stopsInTime = max && *max + kLeastFree <= file + *free;
  const bool isLow = *free < kLeastFree || free->value < file.value / 10;
  return isLow && !stopsInTime ? Diagnosis::fault("it is nearly full: " + figures, makeRoom) : Diagnosis::ok(figures);
}

}  // namespace

void checkDisk(Examined& examined, Replica& replica, Diagnoses& found) {
  const std::string limit = examined.cluster ? "aggregator.maxDisk" : "--max-disk";
  const std::string makeRoom = fmt::format("Enlarge the {}, or set {} below its size.",
                                           examined.cluster ? "history's PersistentVolumeClaim" : "disk", limit);
  const json::Value storage = replica.get("/api/v1/storage")["items"].items().at(0);
  if (storage["state"].text() == "full") {
    found.push_back(Diagnosis::fault("it is full, so no history is being stored", makeRoom));
  } else if (storage["state"].text() == "damaged") {
    found.push_back(
        Diagnosis::fault("the history file is damaged",
                         "Restore a backup, or keep what is whole with `allot verify FILE --salvage NEW-FILE`."));
  } else {
    found.push_back(diagnoseSpace(storage, makeRoom));
  }
  for (const json::Value& over : replica.notices(notice::kOverMaxDisk))
    found.push_back(Diagnosis::fault(over["text"].string(), fmt::format("Raise {}.", limit)));
  for (const json::Value& failing : replica.notices(notice::kRemoteWriteFailing)) {
    found.push_back(Diagnosis::fault(failing["text"].string(),
                                     "Check the remote store's address and credentials. Reports wait on this disk."));
  }
}

}  // namespace allot::cli
