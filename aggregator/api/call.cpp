#include "aggregator/api/call.h"

#include <algorithm>

#include "core/model/notice_codes.h"

namespace allot::api {

std::shared_ptr<void> Service::takeTurn() {
  thread_local std::weak_ptr<void> held;  // A request takes one turn, however many of its parts ask for it.
  if (auto turn = held.lock()) return turn;
  const bool busy = ++whatIfs > kMaxWhatIfs;
  std::shared_ptr<void> turn(this, [](Service* service) { --service->whatIfs; });
  held = turn;
  if (busy) fail(Fault::Unreachable, "{} what-ifs are running, which is the limit: try again", kMaxWhatIfs);
  return turn;
}

std::string Call::text(std::string_view name) const {
  const std::string* value = lookup(query, name);
  return value == nullptr ? "" : *value;
}

bool Call::flag(std::string_view name) const {
  const std::string value = lowercase(text(name));
  if (value == "false" || value == "0" || !query.contains(name)) return false;
  // "All" is how Kubernetes switches dryRun on.
  if (!value.empty() && value != "true" && value != "1" && value != "all")
    refuse("{}: {} must be true or false", name, quote(value));
  return true;
}

std::optional<int64_t> Call::count(std::string_view name, int64_t least, int64_t most) const {
  if (text(name).empty()) return std::nullopt;
  const auto number = parseInteger(text(name));
  if (!number || number < least || number > most)
    refuse("{}: {} must be a whole number from {} to {}", name, quote(text(name)), least, most);
  return number;
}

std::optional<Time> Call::time(std::string_view name) const {
  if (text(name).empty()) return std::nullopt;
  const Time base = present();
  return within(name, [&] { return parseTimeOrAge(text(name), base); });
}

Time Call::present() const {
  const Time clock = now();
  if (!isPast()) return clock;
  const Time at = within("at", [&] { return parseTimeOrAge(text("at"), clock); });
  // The caller's clock may be a little ahead of ours.
  if (at > clock + 1min) refuse("at: {} is in the future", formatTime(at));
  return std::min(at, clock);
}

std::optional<Time> Call::until() const {
  return isPast() ? std::min(time("until").value_or(Time::max()), present() + 1ms) : time("until");
}

std::string Call::choice(std::string_view name, const std::vector<std::string>& choices) const {
  std::string value = text(name);
  if (!value.empty() && std::ranges::count(choices, value) == 0)
    refuse("{}: {} must be one of {}", name, quote(value), join(choices, ", "));
  return value;
}

Selector Call::selector() const {
  return within("labelSelector", [&] { return parseSelector(text("labelSelector")); });
}

Snapshot Call::snapshot(Parts parts) const {
  if (!isPast()) {
    service.caches.awaitListed(3s);
    return service.caches.snapshot();
  }
  const Time at = present();
  const auto turn = service.takeTurn();
  const Snapshot rules = service.caches.snapshotOfObjects();
  if (!service.db.full()) {
    service.specs.noteStored(rules);
    service.specs.flush();
  }
  return service.past.at(at, {parts, text("node"), text("namespace"), text("workload"), text("pod")}, rules);
}

Snapshot Call::snapshotOfNodes(Parts parts) const {
  if (isPast()) return snapshot(parts);
  service.caches.awaitListed(3s);
  return service.caches.snapshotOfNodes();
}

http::Response answer(const std::function<void(json::Writer&)>& items, const Notices& warnings,
                      const std::function<void(json::Writer&)>& more) {
  std::string body = json::objectText([&](json::Writer& out) {
    out.key("items").array([&] { items(out); });
    out.field("warnings", textsOf(warnings));
    out.key("notices").array([&] {
      for (const Notice& notice : warnings) {
        out.object([&] {
          out.field("code", notice.code.name);
          out.fieldOrNull("object", notice.about ? notice.about->key() : "");
          out.field("text", notice.fullText());
        });
      }
    });
    if (more) more(out);
  });
  body += '\n';
  return http::jsonResponse(std::move(body));
}

void writeCause(json::Writer& out, const Reason& reason) {
  out.field("code", reason.code);
  out.fieldOrNull("subject", reason.subject);
  out.field("text", reason.text);
}

void writeCauses(json::Writer& out, std::string_view name, const Reasons& reasons) {
  out.key(name).array([&] {
    for (const auto& entry : reasons) {
      out.object([&] {
        writeCause(out, entry.first);
        out.field("nodes", entry.second);
      });
    }
  });
}

}  // namespace allot::api
