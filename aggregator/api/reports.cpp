#include "aggregator/api/call.h"
#include "aggregator/recording/intake.h"
#include "shared/base/log.h"

namespace allot::api {

namespace {

/// Agents of release 0.1.0 recognise a malformed report by the "report: " with which `readReport` starts its message.
Report reportIn(const http::Request& request) {
  try {
    return readReport(request.body);
  } catch (const Error& error) {
    if (error.fault() != Fault::BadInput && error.fault() != Fault::TooLarge) throw;
    throw Error(error.fault(), error.what(), {.reason = std::string(kMalformedReport)});
  }
}

void checkMayReportFor(const Caller& caller, const std::string& node) {
  if (caller.node.empty() || node == caller.node) return;
  throw Error(Fault::Forbidden,
              fmt::format("this token is that of node {}, and can't report for {}", quote(caller.node), quote(node)),
              {.reason = std::string(kWrongNode), .object = "Node/" + node});
}

}  // namespace

http::Response postReport(const Call& call) {
  Receipt receipt;
  try {
    Report report = reportIn(call.request);
    checkMayReportFor(call.caller, report.node);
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
