#pragma once

#include <string_view>

#include "core/model/reason.h"
#include "shared/json/writer.h"

namespace allot::api {

/// The members `code`, `subject` and `text`.
void writeCauseFields(json::Writer& out, const Reason& reason);

/// Writes `reasons` twice: as counts by text under `textsName`, and as data under `causesName`.
void writeReasons(json::Writer& out, const Reasons& reasons, std::string_view textsName = "reasons",
                  std::string_view causesName = "causes");

/// A list of `{object, reason, code}`. Each reason has an object's key as its subject.
void writeBlockers(json::Writer& out, const std::vector<Reason>& blockers);

}  // namespace allot::api
