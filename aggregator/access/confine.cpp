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
  std::vector<std::string> warnings, notices;
  const auto add = [&](std::string_view code, std::string_view object, const std::string& text) {
    warnings.push_back(text);
    notices.push_back(json::objectText([&](json::Writer& out) {
      out.field("code", code);
      out.fieldOrNull("object", object);
      out.field("text", text);
    }));
  };
  for (const json::Value& notice : answer["notices"].items()) {
    std::string text = notice["text"].string();
    if (!maySee(text, ns)) continue;
    // Why the remote store can't be read may show its address.
    if (text.starts_with("history before ")) text.erase(std::min(text.find(": "), text.size()));
    add(notice["code"].text(), notice["object"].text(), text);
  }
  if (!current) add("out-of-date", "", "the API server can't be watched, so this may be out of date");
  response.body = json::objectText([&](json::Writer& out) {
    out.key("items").array([&] {
      for (const json::Value& item : answer["items"].items()) writeItem(out, item, confinement);
    });
    out.field("warnings", warnings);
    out.key("notices").raw("[" + join(notices, ",") + "]");
    for (const auto& [name, value] : answer.members()) {
      if (name != "items" && name != "warnings" && name != "notices") out.key(name).raw(value.dump());
    }
  });
  response.body += '\n';
}

}  // namespace allot::access
