#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/model/selector.h"
#include "shared/base/error.h"
#include "shared/base/time.h"
#include "shared/http/url.h"

namespace allot::api {

/// Reads the parameters of one request into typed values. A bad value throws an Error that names its parameter. A
/// parameter with an empty value counts as absent, unless it is a flag.
///
/// It also notes the name of each query parameter that it is asked for, which is how a route knows its parameters.
class Parameters {
 public:
  /// `pathNames` has the parts of the path that the route writes in braces.
  explicit Parameters(http::Query query = {}, ByName<std::string> pathNames = {})
      : query_(std::move(query)), pathNames_(std::move(pathNames)) {}

  /// Empty if the route's path has no such part.
  std::string inPath(std::string_view name) const;

  /// Empty if it is absent.
  std::string text(std::string_view name);
  /// Each value of a parameter that may be repeated, in order and once. All other methods refuse a repeated parameter.
  std::vector<std::string> texts(std::string_view name);
  bool flag(std::string_view name);
  std::optional<int64_t> count(std::string_view name, int64_t min, int64_t max);
  /// One of `allowed`, or empty.
  std::string choice(std::string_view name, const std::vector<std::string>& allowed);
  /// As `texts`, where each value must be one of `allowed`.
  std::vector<std::string> choices(std::string_view name, const std::vector<std::string>& allowed);
  /// What `parse` makes of the value.
  template <class Parse>
  std::optional<std::invoke_result_t<Parse, const std::string&>> parsed(std::string_view name, Parse parse) {
    const std::string value = text(name);
    if (value.empty()) return std::nullopt;
    return within(name, [&] { return parse(value); });
  }

  /// The parameter `labelSelector`.
  Selector selector();
  /// The parameter `at`: the past moment that the question is about.
  std::optional<Time> at();
  /// A time, or an age that counts back from `at`, or from now if there is no `at`.
  std::optional<Time> time(std::string_view name);
  /// The parameter `until`. With `at`, the range ends just after that moment at the latest.
  std::optional<Time> until();

  /// The query parameters that have been asked for, in order.
  const std::vector<std::string>& names() const { return names_; }

 private:
  void declare(std::string_view name);
  std::optional<Time> pastMoment() const;

  http::Query query_;
  ByName<std::string> pathNames_;
  Time now_ = now();
  std::vector<std::string> names_;
};

/// The base of typed requests. Each member is initialized from `given`, and that one line declares its parameter:
///
///     struct PodsRequest : Request {
///       using Request::Request;
///       std::string ns = given.text("namespace");
///     };
///
/// Handlers can't reach `given`, so they can't read a parameter that their route doesn't declare.
class Request {
 public:
  explicit Request(Parameters& parameters) : given(parameters) {}

 protected:
  Parameters& given;
};

/// Refuses a `continue` token that no page of ours has ended with.
[[noreturn]] void refuseToken(std::string_view token);
/// Reads a `continue` token of the form NUMBER~NUMBER.
std::pair<int64_t, int64_t> parseNumberPair(std::string_view token);

}  // namespace allot::api
