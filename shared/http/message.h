#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace allot::http {

/// Names are in lowercase.
using Headers = ByName<std::string>;

/// Empty where the header is not there.
std::string_view header(const Headers& headers, std::string_view name);

struct Request {
  std::string method = "GET";
  std::string target;  ///< The path and the query, escaped.
  Headers headers;
  std::string body;
  std::string address;  ///< The IP address from which a server got it.
  /// What the client has shown in a tunnel, in DER with its own certificate first. It has the key of that one, but
  /// nobody has checked who signed it.
  std::vector<std::string> clientCertificates;
};

/// Text in frames, most of them compressed. See long_body.h.
struct PackedBody {
  struct Frame {
    std::string bytes;
    /// Set where `bytes` is the text itself. It is this frame's part of the memory that plain frames may take.
    std::shared_ptr<const void> plainShare;
  };

  std::vector<Frame> frames;
  size_t length = 0;  ///< That of the text.
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
  /// If set, the response has no end: the server keeps calling this, and sends whatever it returns,
  /// until it throws an Error.
  std::function<std::string()> stream;
  /// If set, the server calls this for each piece of the body, until it returns an empty one. If it throws, the
  /// client sees the body cut short.
  std::function<std::string()> pieces;
  /// The part of a long body that comes before `body`. Only the responses of handlers have one, never a client's.
  PackedBody packed;

  bool ok() const { return status >= 200 && status < 300; }
};

using Handler = std::function<Response(const Request&)>;

/// The reason of a refusal for lack of capacity. Its response has a Retry-After header.
constexpr std::string_view kBusy = "busy";
Error busyError(const std::string& why);

Response jsonResponse(std::string body, int status = 200);
Response textResponse(std::string body, int status = 200);
/// `{"error": {"code", "message", "reason", "object"}}`. The last two come from `cause`, and are null when empty.
Response errorResponse(int status, std::string_view code, std::string_view message, const Error::Cause& cause = {});
Response errorResponse(const Error& error);
/// The failure that a response of ours, or a Kubernetes Status, describes, with its cause. A Status names its object by
/// `details.kind` and `details.name`, where the kind is usually the resource, as in "pods/web-0".
Error errorOf(const Response& response);
/// The `error.code` of a response of ours. It is empty for any other response, such as a proxy's.
std::string errorCodeOf(const Response& response);

}  // namespace allot::http
