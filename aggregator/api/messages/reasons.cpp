#include "aggregator/api/messages/reasons.h"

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

}  // namespace allot::api
