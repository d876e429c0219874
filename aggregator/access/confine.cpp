#include "aggregator/access/confine.h"

#include <algorithm>

#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot::access {
namespace {

/// How those warnings begin that are about the answer, and name nothing.
constexpr std::string_view kHarmless[] = {"these are only the newest",
                                          "only the last ",
                                          "the range has more firings",
                                          "nothing of that name",
                                          "use before ",
                                          "use at that time",
                                          "history is kept from",
                                          "history before ",
                                          "requests are known only from",
                                          "changes to nodes and pods between"};

bool maySee(std::string_view warning, const std::string& ns) {
  if (std::ranges::any_of(kHarmless, [&](std::string_view start) { return warning.starts_with(start); })) return true;
  // The namespace's own schedules.
  return !ns.empty() &&
         (warning.starts_with(ns + "/") || warning.starts_with("CronHorizontalPodAutoscaler " + ns + "/"));
}

void writeItem(json::Writer& out, const json::Value& item, const Confinement& confinement) {
  const auto types = split(confinement.types, ' ');
  if (!types.empty() && std::ranges::count(types, item["type"].text()) == 0) return;
  out.object([&] {
    for (const auto& [name, value] : item.members())
      out.key(name).raw(name == confinement.emptied ? "[]" : value.dump());
  });
}

std::string confineEvents(std::string_view events, const Confinement& confinement) {
  std::string kept;
  json::Parser parser;
  for (const std::string_view line : split(events, '\n')) {
    if (line.starts_with("id: ")) kept += fmt::format("{}\n", line);
    if (!line.starts_with("data: ")) continue;
    json::Writer out;
    writeItem(out, parser.parse(line.substr(6)), confinement);
    kept += fmt::format("data: {}\n\n", out.take());
  }
  return kept;
}

}  // namespace

void confine(http::Response& response, const Confinement& confinement, const std::string& ns, bool current) {
  if (!response.ok()) return;
  if (response.stream) {
    response.stream = [poll = std::move(response.stream), &confinement] { return confineEvents(poll(), confinement); };
    return;
  }
  json::Parser parser;
  const json::Value answer = parser.parse(response.body);
  std::vector<std::string> warnings = answer["warnings"].strings();
  std::erase_if(warnings, [&](const std::string& warning) { return !maySee(warning, ns); });
  // Why the remote store can't be read may show its address.
  for (std::string& warning : warnings) {
    if (warning.starts_with("history before ")) warning.erase(std::min(warning.find(": "), warning.size()));
  }
  if (!current) warnings.emplace_back("the API server can't be watched, so this may be out of date");
  response.body = json::objectText([&](json::Writer& out) {
    out.key("items").array([&] {
      for (const json::Value& item : answer["items"].items()) writeItem(out, item, confinement);
    });
    out.field("warnings", warnings);
    for (const auto& [name, value] : answer.members()) {
      if (name != "items" && name != "warnings") out.key(name).raw(value.dump());
    }
  });
  response.body += '\n';
}

}  // namespace allot::access
