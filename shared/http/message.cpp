#include "shared/http/message.h"

#include <algorithm>
#include <array>

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::http {
namespace {

struct FaultMapping {
  Fault fault;
  int status;
  std::string_view code;
};

constexpr std::array<FaultMapping, 8> kFaultMappings{{
    {Fault::BadInput, 400, "bad_request"},
    {Fault::Unauthorized, 401, "unauthorized"},
    {Fault::Forbidden, 403, "forbidden"},
    {Fault::NotFound, 404, "not_found"},
    {Fault::Conflict, 409, "conflict"},
    {Fault::TooLarge, 413, "too_large"},
    {Fault::Internal, 500, "internal"},
    {Fault::Unreachable, 503, "unavailable"},
}};

Fault faultOf(int status) {
  if (status == 422) return Fault::BadInput;
  const auto* mapping = std::ranges::find(kFaultMappings, status, &FaultMapping::status);
  return mapping == kFaultMappings.end() ? Fault::Unreachable : mapping->fault;
}

/// A Status about a whole collection has a kind but no name, and so names no object.
Error::Cause causeOfStatus(const json::Value& status) {
  Error::Cause cause{.reason = status["reason"].string()};
  const std::string_view kind = status["details"]["kind"].text();
  const std::string_view name = status["details"]["name"].text();
  if (!kind.empty() && !name.empty()) cause.object = fmt::format("{}/{}", kind, name);
  return cause;
}

}  // namespace

std::string_view header(const Headers& headers, std::string_view name) {
  const std::string* value = lookup(headers, name);
  return value == nullptr ? std::string_view() : *value;
}

Error busyError(const std::string& why) {
  return {Fault::Unreachable, why + ": try again", {.reason = std::string(kBusy)}};
}

Response jsonResponse(std::string body, int status) {
  return {status, {{"content-type", "application/json"}}, std::move(body)};
}

Response textResponse(std::string body, int status) {
  return {status, {{"content-type", "text/plain; charset=utf-8"}}, std::move(body)};
}

Response errorResponse(int status, std::string_view code, std::string_view message, const Error::Cause& cause) {
  const auto members = [&](json::Writer& out) {
    out.key("error").object([&] {
      out.field("code", code);
      out.field("message", message);
      out.fieldOrNull("reason", cause.reason);
      out.fieldOrNull("object", cause.object);
    });
  };
  return jsonResponse(json::objectText(members) + "\n", status);
}

Response errorResponse(const Error& error) {
  const auto* mapping = std::ranges::find(kFaultMappings, error.fault(), &FaultMapping::fault);
  Response response = errorResponse(mapping->status, mapping->code, error.what(), error.cause());
  if (error.cause().reason == kBusy) response.headers["retry-after"] = "1";
  return response;
}

Error errorOf(const Response& response) {
  const Fault fault = faultOf(response.status);
  try {
    json::Parser parser;
    const json::Value root = parser.parse(response.body);
    if (const json::Value ours = root["error"]) {
      return {fault,
              ours["message"].required().string(),
              {.reason = ours["reason"].string(), .object = ours["object"].string()}};
    }
    return {fault, root["message"].required().string(), causeOfStatus(root)};
  } catch (const Error&) {
    return {fault, fmt::format("HTTP {} {}", response.status, quote(trim(response.body)))};
  }
}

std::string errorCodeOf(const Response& response) {
  try {
    json::Parser parser;
    return parser.parse(response.body)["error"]["code"].string();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace allot::http
