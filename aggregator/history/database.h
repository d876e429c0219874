#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/base/file.h"
#include "shared/base/time.h"
#include "shared/model/units.h"

struct sqlite3;
struct sqlite3_stmt;

namespace allot::history {

struct Blob {
  std::string_view bytes;
};

/// The rows of one statement. Text and blobs last until the next row.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement) : statement_(statement) {}
  Rows(Rows&& other) noexcept : statement_(std::exchange(other.statement_, nullptr)) {}
  ~Rows();

  bool next();
  std::optional<int64_t> optional(int column) const;
  int64_t integer(int column) const { return optional(column).value_or(0); }
  Time time(int column) const { return Time(Duration(integer(column))); }
  std::optional<double> real(int column) const;
  std::string_view text(int column) const;

  void bind(int place, int64_t value);
  void bind(int place, double value);
  void bind(int place, std::string_view value);
  void bind(int place, Blob value);
  void bind(int place, Time value) { bind(place, value.time_since_epoch().count()); }
  template <class Tag>
  void bind(int place, Unit<Tag> value) {
    bind(place, value.value);
  }
  template <class T>
  void bind(int place, const std::optional<T>& value) {
    if (value) bind(place, *value);
  }

 private:
  sqlite3_stmt* statement_;
};

/// The first column of rows that come newest first.
std::vector<std::string> oldestFirst(Rows rows);

/// The one connection to the history file. Use it only inside `transact`, which any thread may call.
class Database {
 public:
  /// Makes or migrates the file. Throws, leaving it untouched, where it is not ours, newer than us, or in use.
  /// ":memory:" keeps nothing.
  explicit Database(const std::string& path);
  ~Database();

  /// Once it returns, the changes are on disk. Where `work` throws, none are.
  void transact(const std::function<void()>& work);

  /// `sql` is a literal: it is prepared once, and known by its address.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(prepare(sql));
    [[maybe_unused]] int place = 0;
    (rows.bind(++place, values), ...);
    return rows;
  }
  /// Returns the number of rows that it changed.
  template <class... Values>
  int64_t run(const char* sql, const Values&... values) {
    for (Rows rows = query(sql, values...); rows.next();) {
    }
    return changes();
  }
  int64_t lastRow() const;

 private:
  sqlite3_stmt* prepare(const char* sql);
  void script(const std::string& sql);
  int64_t number(const char* sql);
  int64_t changes() const;
  void migrate();

  Descriptor lock_;  ///< Closed last: closing any descriptor of the file drops SQLite's own locks on it.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
  std::mutex mutex_;
};

}  // namespace allot::history
