#pragma once

#include "aggregator/store/sqlite/database.h"

// The outbox of notifications. A message stays for a while after it was sent, so that repeats can be held back.
namespace allot::history {

struct Message {
  std::string receiver;
  std::string id;     ///< That of its first event.
  std::string topic;  ///< Events of one topic may share a message.
  Time due;
  int64_t count = 1;                ///< It may stand for more events than it holds.
  std::vector<std::string> events;  ///< Each is JSON.
};

/// Adds an event to the message of its topic that is not due yet. Without one, it makes a message that is due now, or
/// `quietFor` after the last of that topic. `event` has one event, and its `due` is the present.
void queueEvent(Database& db, const Message& event, Duration quietFor);

/// The first that are due before `time` and not sent.
std::vector<Message> dueMessages(Database& db, std::string_view receiver, Time time, int64_t limit);
void markSent(Database& db, const Message& message);
void markSentBefore(Database& db, Time due);
/// Of the messages that are not sent.
std::optional<Time> firstDue(Database& db);
int64_t countWaitingMessages(Database& db, Time time);
/// Deletes those that were due before `time`, and the oldest beyond `most`. Returns how many of them were not sent.
int64_t deleteOldMessages(Database& db, Time time, int64_t most);

}  // namespace allot::history
