#include "shared/json/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace allot::json {

void appendString(std::string& out, std::string_view text) {
  const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, isPlain)) {
    out += '"';
    out += text;
    out += '"';
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

void Writer::separate() {
  if (!out_.empty() && out_.back() != '{' && out_.back() != '[' && out_.back() != ':') out_ += ',';
}

Writer& Writer::key(std::string_view name) {
  value(name);
  out_ += ':';
  return *this;
}

void Writer::fieldOrNull(std::string_view name, std::string_view text) {
  key(name);
  text.empty() ? null() : value(text);
}

void Writer::raw(std::string_view json) {
  separate();
  out_ += json;
}

void Writer::value(std::string_view text) {
  separate();
  appendString(out_, text);
}

void Writer::real(double number) {
  const double rounded = std::round(number * 1e6) / 1e6;
  std::isfinite(rounded) ? raw(fmt::format("{}", rounded)) : null();
}

}  // namespace allot::json
