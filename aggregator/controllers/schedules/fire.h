#pragma once

#include "aggregator/controllers/schedules/stored_status.h"

namespace allot {

enum class FireResult {
  Done,
  /// Another replica has written the schedule's status meanwhile, so what is owed must be worked out again.
  StatusChanged,
};

/// Carries a firing of `tracked` out on its target, and fills in its `before` and `after`. Throws with the API
/// server's words where that fails.
///
/// It first records its intent in `status`. Called again for the same firing, here or by the next leader, it makes only
/// the writes that have not been made. Where the status can't be written, it scales all the same.
FireResult fire(const runtime::Apply& apply, Firing& firing, TrackedSchedule& tracked, StoredStatus& status);

/// For a firing that is known to have been made: fills in what `fire` would have, as far as `status` has its intent.
void restoreFromIntent(Firing& firing, TrackedSchedule& tracked, const StoredStatus& status);

}  // namespace allot
