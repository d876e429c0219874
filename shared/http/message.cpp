#include "shared/http/message.h"

#include <algorithm>
#include <array>

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::http {
namespace {

struct Meaning {
  Fault fault;
  int status;
  std::string_view code;
};

constexpr std::array<Meaning, 8> kMeanings{{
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
  const auto* meaning = std::ranges::find(kMeanings, status, &Meaning::status);
  return meaning == kMeanings.end() ? Fault::Unreachable : meaning->fault;
}

}  // namespace

std::string_view header(const Headers& headers, std::string_view name) {
  const std::string* value = lookup(headers, name);
  return value == nullptr ? std::string_view() : *value;
}

Response jsonResponse(std::string body, int status) {
  return {status, {{"content-type", "application/json"}}, std::move(body)};
}

Response textResponse(std::string body, int status) {
  return {status, {{"content-type", "text/plain; charset=utf-8"}}, std::move(body)};
}

Response errorResponse(int status, std::string_view code, std::string_view message) {
  const auto members = [&](json::Writer& out) {
    out.key("error").object([&] {
      out.field("code", code);
      out.field("message", message);
    });
  };
  return jsonResponse(json::objectText(members) + "\n", status);
}

Response errorResponse(const Error& error) {
  const auto* meaning = std::ranges::find(kMeanings, error.fault(), &Meaning::fault);
  return errorResponse(meaning->status, meaning->code, error.what());
}

Error errorOf(const Response& response) {
  std::string message;
  try {
    json::Parser parser;
    const json::Value root = parser.parse(response.body);
    message = (root["error"] ? root["error"] : root)["message"].required().string();
  } catch (const Error&) {
    message = fmt::format("HTTP {} {}", response.status, quote(trim(response.body)));
  }
  return {faultOf(response.status), message};
}

}  // namespace allot::http
