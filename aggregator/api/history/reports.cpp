#include "aggregator/api/history/routes.h"
#include "aggregator/api/messages/status.h"
#include "aggregator/api/service.h"
#include "aggregator/recording/intake.h"
#include "shared/base/log.h"

namespace allot::api {
namespace {

/// Agents of release 0.1.0 recognise a malformed report by the "report: " with which `readReport` starts its message.
Report reportIn(const std::string& body) {
  try {
    return readReport(body);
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

http::Response postReport(const Call& call) {
  Receipt receipt;
  try {
    Report report = reportIn(call.body);
    checkMayReportFor(call.caller, report.node);
    receipt = takeReport(call.service.caches, call.service.db, call.service.archive, std::move(report),
                         parseTime(http::header(call.headers, kSentAtHeader)));
  } catch (const history::DiskFull& error) {
    return http::errorResponse(507, "disk_full", error.what());
  } catch (const Error& error) {
    log::warning("{}", error.what());
    throw;
  }
  // Only the leader instructs agents. If a replica that lags did too, an agent would patch its Node back and forth.
  if (!call.service.leading) receipt.instruction.reset();
  return call.answer(std::vector{ReceiptMessage{receipt.duplicate, receipt.instruction, receipt.sendDelay}}, {});
}

}  // namespace

Routes reportRoutes() {
  return {{"POST", "/api/v1/reports", handledBy(postReport), {Audience::Agents, rights::toReport()}}};
}

}  // namespace allot::api
