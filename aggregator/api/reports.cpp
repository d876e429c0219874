#include "aggregator/api/call.h"
#include "aggregator/recording/intake.h"
#include "shared/base/log.h"

namespace allot::api {

http::Response postReport(const Call& call) {
  Receipt receipt;
  try {
    if (!call.caller.node.empty())
      call.caller.checkNode(within("report", [&] { return parseReport(call.request.body); }).node);
    receipt = takeReport(call.service.state, call.service.db, call.request.body,
                         parseTime(http::header(call.request.headers, kSentAtHeader)));
  } catch (const Error& error) {
    log::warning("{}", error.what());
    throw;
  }
  // Two replicas, one of them behind, would have the agent patch its Node to and fro.
  if (!call.service.leading) receipt.instruction.reset();
  const auto items = [&](json::Writer& out) {
    out.object([&] {
      out.field("duplicate", receipt.duplicate);
      out.field("extendedResources", receipt.instruction);
    });
  };
  return answer(items, {});
}

}  // namespace allot::api
