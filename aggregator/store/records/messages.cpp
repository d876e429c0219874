#include "aggregator/store/records/messages.h"

#include "shared/json/value.h"

namespace allot::history {

void queueEvent(Database& db, const Message& event, Duration quietFor) {
  constexpr int64_t kMaxEventsInMessage = 20;
  std::optional<Time> last;
  bool isCollecting = false;
  if (quietFor > 0s) {
    Rows row = db.query("SELECT due, sent FROM messages WHERE receiver = ? AND topic = ? ORDER BY due DESC LIMIT 1",
                        event.receiver, event.topic);
    if (row.next()) last = row.time(0);
    isCollecting = last >= event.due && !row.boolean(1);
  }
  if (isCollecting) {
    db.run(
        "UPDATE messages SET count = count + 1, events = iif(count < ?, json_insert(events, '$[#]', json(?)), events)"
        " WHERE receiver = ? AND topic = ? AND due = ?",
        kMaxEventsInMessage, event.events.front(), event.receiver, event.topic, *last);
    return;
  }
  const Time due = last ? std::clamp(*last + quietFor, event.due, event.due + quietFor) : event.due;
  db.run("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, 0, 1, json_array(json(?)))", event.receiver, event.id,
         event.topic, due, event.events.front());
}

std::vector<Message> dueMessages(Database& db, std::string_view receiver, Time time, int64_t limit) {
  std::vector<Message> messages;
  json::Parser parser;
  for (Rows rows =
           db.query("SELECT id, topic, due, count, events FROM messages WHERE sent = 0 AND due < ? AND +receiver = ?"
                    " ORDER BY due, rowid LIMIT ?",
                    time, receiver, limit);
       rows.next();) {
    Message& message = messages.emplace_back(
        Message{std::string(receiver), rows.string(0), rows.string(1), rows.time(2), rows.integer(3)});
    for (const json::Value& event : parser.parse(rows.text(4)).items()) message.events.push_back(event.dump());
  }
  return messages;
}

void markSent(Database& db, const Message& message) {
  db.run("UPDATE messages SET sent = 1, events = '[]' WHERE receiver = ? AND id = ?", message.receiver, message.id);
}

void markSentBefore(Database& db, Time due) {
  db.run("UPDATE messages SET sent = 1, events = '[]' WHERE sent = 0 AND due < ?", due);
}

std::optional<Time> firstDue(Database& db) {
  Rows row = db.query("SELECT min(due) FROM messages WHERE sent = 0");
  return row.next() ? row.optionalTime(0) : std::nullopt;
}

int64_t countWaitingMessages(Database& db, Time time) {
  Rows row = db.query("SELECT count(*) FROM messages WHERE sent = 0 AND due < ?", time);
  return row.next() ? row.integer(0) : 0;
}

int64_t deleteOldMessages(Database& db, Time time, int64_t most) {
  db.run("DELETE FROM messages WHERE sent = 1 AND due < ?", time);
  return db.run("DELETE FROM messages WHERE sent = 0 AND due < ?", time) +
         db.run(
             "DELETE FROM messages WHERE rowid IN (SELECT rowid FROM messages WHERE sent = 0 ORDER BY due DESC LIMIT "
             "-1 OFFSET ?)",
             most);
}

}  // namespace allot::history
