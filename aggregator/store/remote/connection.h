#pragma once

#include "aggregator/store/remote/store.h"

namespace allot::remote {

/// The value of an Authorization header.
std::string basicAuthorization(const std::string& username, const std::string& password);

/// Requests to one URL of a remote store, with the store's credentials and headers. For one thread at a time.
class Connection {
 public:
  Connection(const Store& store, const Url& url, std::stop_token stop = {});

  /// The request's target, which may be empty, is added to the URL's path and query.
  http::Response send(http::Request request);
  /// Describes a failed response for a log or a notice. Some stores quote the request, so secrets are blanked out.
  std::string describe(const http::Response& response) const;

 private:
  std::string targetFor(std::string_view own) const;
  std::vector<std::string> secrets() const;

  const Url url_;
  const http::Headers headers_;
  const std::string username_;
  WatchedFile passwordFile_;
  std::string password_;
  std::string lastAuthorization_;
  Endpoint endpoint_;
};

}  // namespace allot::remote
