#include "aggregator/notify/bodies.h"

#include "shared/json/writer.h"

namespace allot::notify {
namespace {

/// "AllotCrashLoop" for crash-loop.
std::string alertNameOf(std::string_view type) {
  std::string name = "Allot";
  for (const std::string_view word : split(type, '-'))
    name += static_cast<char>(std::toupper(static_cast<unsigned char>(word.front()))) + std::string(word.substr(1));
  return name;
}

ByName<std::string> labelsOf(const Settings& settings, const Event& event) {
  ByName<std::string> labels{{"alertname", alertNameOf(event.type)},
                             {"type", event.type},
                             {"severity", event.severity},
                             {"object", event.object},
                             {"workload", event.workload},
                             {"namespace", event.ns},
                             {"pod", event.pod},
                             {"container", event.container},
                             {"node", event.node}};
  // Each kill is an alert of its own.
  if (event.kind != "finding") labels["id"] = event.id;
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  for (auto& label : labels) {
    if (contains(label.second, "<")) label.second = defused(label.second);
  }
  labels.insert(settings.labels.begin(), settings.labels.end());
  return labels;
}

std::string textOf(const Settings& settings, const history::Message& message, const Event& first) {
  std::string cluster;
  for (const auto& [name, value] : settings.labels) cluster += fmt::format("{}={} ", name, value);
  const std::string where = first.workload.empty() || first.workload.starts_with("Pod/") ? "" : " of " + first.workload;
  const std::string more = message.count > 1 ? fmt::format("\nAnd {} more like it.", message.count - 1) : "";
  return defused(fmt::format("{}[{}] {}: {}{}", cluster, first.severity, first.type, first.object, where)) + "\n" +
         defused(first.message) + more + "\n" + defused(first.advice);
}

std::string escapedForSlack(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return escaped;
}

}  // namespace

std::string defused(std::string_view text) {
  constexpr std::string_view kZeroWidthSpace = "\xE2\x80\x8B";
  const std::string plain = printable(text);
  std::string result;
  for (size_t i = 0; i < plain.size(); ++i) {
    const char next = i + 1 < plain.size() ? plain[i + 1] : ' ';
    result += plain[i];
    if ((plain[i] == '<' && next != ' ') || plain[i] == '@' || (plain[i] == ']' && next == '('))
      result += kZeroWidthSpace;
  }
  return result;
}

std::string alertsBody(const Settings& settings, const std::vector<Alert>& alerts) {
  json::Writer out;
  out.array([&] {
    for (const Alert& alert : alerts) {
      const Event& event = alert.event;
      out.object([&] {
        out.field("labels", labelsOf(settings, event));
        out.field("annotations", ByName<std::string>{{"summary", defused(event.object + ": " + event.message)},
                                                     {"description", defused(event.message)},
                                                     {"advice", defused(event.advice)},
                                                     {"link", event.link}});
        out.field("startsAt", std::min(event.time, alert.endsAt));
        out.field("endsAt", alert.endsAt);
        out.field("generatorURL", event.link);
      });
    }
  });
  return out.take();
}

std::string webhookBody(const Settings& settings, Receiver::Format format, const history::Message& message) {
  const Event first = decodeEvent(message.events.front());
  const std::string text = textOf(settings, message, first);
  return json::objectText([&](json::Writer& out) {
    if (format == Receiver::Format::Slack) {
      out.field("text", escapedForSlack(fmt::format("{}\n{} (id {})", text, first.link, message.id)));
      out.field("mrkdwn", false);
      out.field("unfurl_links", false);
      return;
    }
    out.field("id", message.id);
    out.field("text", text);
    out.field("labels", settings.labels);
    out.field("count", message.count);
    out.key("events").array(
        [&] { std::ranges::for_each(message.events, [&](const std::string& it) { out.raw(it); }); });
  });
}

}  // namespace allot::notify
