#pragma once

#include <string>
#include <string_view>

#include "core/model/constraints.h"

namespace allot {

/// What a taint is for, which decides what an operator would do about it.
enum class TaintPurpose {
  Dedication,   ///< Somebody keeps the node for certain pods, which tolerate the taint.
  Condition,    ///< The node is broken or has not finished starting.
  Reservation,  ///< The node belongs to the control plane, or is about to be removed.
};
TaintPurpose purposeOf(const Taint& taint);

/// From KEY=VALUE:EFFECT or KEY:EFFECT, which is the subject of an `untolerated-taint` reason.
Taint taintInSubject(std::string_view subject);

}  // namespace allot
