#pragma once

#include <string>

#include "aggregator/store/sqlite/database.h"

namespace allot::history {

/// The connection that writes to the history file, with all the tables of the present format.
class HistoryFile : public Database {
 public:
  /// Creates the file, or migrates it and keeps the old one as FILE.format-N. Throws, and leaves the file as it is,
  /// where it belongs to another program, comes from a newer release or is in use. ":memory:" keeps nothing.
  /// A file that is too damaged to open is left as it is too, and an empty history stands in for it.
  explicit HistoryFile(const std::string& path);

 private:
  struct Prepared;
  static Prepared prepare(const std::string& path);
  HistoryFile(const std::string& path, Prepared prepared);
};

}  // namespace allot::history
