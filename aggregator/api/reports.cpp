#include "aggregator/api/call.h"
#include "aggregator/recording/intake.h"
#include "shared/base/log.h"

namespace allot::api {

http::Response postReport(const Call& call) {
  Receipt receipt;
  try {
    Report report = readReport(call.request.body);
    call.caller.checkNode(report.node);
    receipt = takeReport(call.service.caches, call.service.db, call.service.archive, std::move(report),
                         parseTime(http::header(call.request.headers, kSentAtHeader)));
  } catch (const history::DiskFull& error) {
    return http::errorResponse(507, "disk_full", error.what());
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
      out.field("sendDelaySeconds", inSeconds(receipt.sendDelay));
    });
  };
  return answer(items, {});
}

}  // namespace allot::api
