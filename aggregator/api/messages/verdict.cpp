#include "aggregator/api/messages/verdict.h"

namespace allot::api {

void writeVerdictFields(json::Writer& out, const Gaps& gaps, bool fits) {
  const Verdict verdict = gaps.verdict(fits);
  out.field("verdict", nameOf(verdict));
  out.field("fits", verdict == Verdict::Yes);
  out.key("unknown").array([&] {
    for (const Notice& notice : gaps.unknowns()) {
      out.object([&] {
        out.field("code", notice.code.name);
        out.fieldOrNull("object", notice.about ? notice.about->key() : "");
        out.field("text", notice.fullText());
      });
    }
  });
}

}  // namespace allot::api
