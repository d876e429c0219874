#include "aggregator/api/messages/reasons.h"

#include "aggregator/api/messages/scheduling.h"

namespace allot::api {

void writeCauseFields(json::Writer& out, const Reason& reason) {
  out.field("code", reason.code);
  out.fieldOrNull("subject", reason.subject);
  out.field("text", reason.text);
}

void writeReasons(json::Writer& out, const Reasons& reasons, std::string_view textsName, std::string_view causesName) {
  out.field(textsName, countsByText(reasons));
  out.key(causesName).array([&] {
    for (const auto& entry : reasons) {
      out.object([&] {
        writeCauseFields(out, entry.first);
        out.field("nodes", entry.second);
      });
    }
  });
}

void writeBlockers(json::Writer& out, const std::vector<Reason>& blockers) {
  out.array([&] {
    for (const Reason& blocker : blockers) {
      out.value(BlockerMessage{.object = blocker.subject, .reason = blocker.text, .code = blocker.code});
    }
  });
}

}  // namespace allot::api
