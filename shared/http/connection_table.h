#pragma once

#include <list>
#include <string>

#include "shared/base/text.h"
#include "shared/http/transport.h"

namespace allot::http {

/// A server's connections by their callers. Only the server's network thread may call it.
///
/// No caller has a fixed limit, because thousands of agents may share an address or a token. Instead, whoever holds
/// the most connections loses one when a newcomer finds the table full.
class ConnectionTable {
 public:
  /// A connection's place in the table, which it keeps until destruction or until it is closed to make room.
  class Entry {
   public:
    Entry(ConnectionTable& table, Transport& transport) : table_(table), transport_(transport) {}
    Entry(Entry&&) = delete;
    ~Entry() { leave(); }

    /// Counts the connection as the one that `caller` has used last.
    void assignTo(const std::string& caller);

   private:
    friend class ConnectionTable;
    void leave();

    ConnectionTable& table_;
    Transport& transport_;
    std::string caller_;
    std::optional<std::list<Entry*>::iterator> position_;
  };

  explicit ConnectionTable(size_t capacity) : capacity_(capacity) {}

  /// Returns whether there is room for one more connection. It never closes a caller's only connection, nor one whose
  /// request is being handled.
  bool makeRoom();

 private:
  const size_t capacity_;
  size_t size_ = 0;
  ByName<std::list<Entry*>> byCaller_;  ///< The connection that was used least recently comes first.
};

}  // namespace allot::http
