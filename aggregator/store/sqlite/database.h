#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/time.h"
#include "shared/model/units.h"

struct sqlite3;
struct sqlite3_stmt;

namespace allot::history {

/// "Allo", in the header of each history file.
constexpr int kApplicationId = 0x416C6C6F;

struct DiskFull : Error {
  DiskFull() : Error(Fault::Unreachable, "the history file's disk is full") {}
};

/// A page of the file, or a value in it, is not as it was written.
struct Damaged : Error {
  explicit Damaged(const std::string& what) : Error(Fault::Unreachable, what, {.reason = "history-damaged"}) {}
};

class Database;

struct Blob {
  std::string_view bytes;
};

/// The rows of one statement. Text and blobs last until the next row.
class Rows {
 public:
  Rows(Database& db, sqlite3_stmt* statement) : db_(db), statement_(statement) {}
  Rows(Rows&& other) noexcept : db_(other.db_), statement_(std::exchange(other.statement_, nullptr)) {}
  ~Rows();

  /// Inside `Database::read` the rows end at a damaged page. Elsewhere that throws `Damaged`.
  bool next();
  int columns() const;
  std::optional<int64_t> optional(int column) const;
  int64_t integer(int column) const { return optional(column).value_or(0); }
  Time time(int column) const { return Time(Duration(integer(column))); }
  std::optional<Time> optionalTime(int column) const;
  bool boolean(int column) const { return integer(column) != 0; }
  std::optional<double> real(int column) const;
  std::string_view text(int column) const;
  std::string string(int column) const { return std::string(text(column)); }

  void bind(int place, int64_t value);
  void bind(int place, double value);
  void bind(int place, std::string_view value);
  void bind(int place, Blob value);
  /// Binds a value of the present row of `from`, whatever its type.
  void bind(int place, const Rows& from, int column);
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
  Database& db_;
  sqlite3_stmt* statement_;
};

/// A connection to the history file. Use the one that writes only inside `transact`, which any thread may call.
/// It knows nothing of the tables: `HistoryFile` creates and migrates those.
class Database {
 public:
  static constexpr std::string_view kInMemory = ":memory:";

  struct ReadWrite {
    Descriptor lock;  ///< The file, locked against other aggregators. It is held while the connection lives.
  };
  /// Opening and closing alone change nothing in the file.
  Database(const std::string& path, ReadWrite access);
  struct ReadOnly {};
  /// For one thread. Throws where the file is not ours.
  Database(const std::string& path, ReadOnly);
  ~Database();

  /// 0 for an empty file. Throws where the file belongs to another program.
  int64_t format();
  /// Sets the connection up for durable writes beside concurrent readers.
  void useWriteAheadLog();

  /// Once it returns, the changes are on disk. Where `work` throws, none are.
  void transact(const std::function<void()>& work);

  /// Gives `work` a connection that sees one moment of the file, and holds up no writer. It gets what is whole
  /// of a damaged file. Thread-safe.
  void read(const std::function<void(Database&)>& work);
  /// Readers that overlap keep the write-ahead log growing. Once it is large, this holds new ones back and empties it.
  void trimLog();

  /// Gives the file's bytes as they are now, a piece for each call and then "". Until the result is dropped, writes
  /// stay in the write-ahead log.
  std::function<std::string()> freeze();

  /// Whether writes have lately failed for lack of room.
  bool full() const;
  /// In a transaction, throws `DiskFull` if the disk was full and has hardly any room yet. Small writes would otherwise
  /// slip through, and the state would flap.
  void requireRoom();
  /// Ends the state of `full` early, after a write has succeeded.
  void noteRoom() { lastFull_ = Time(); }

  /// The first damage that this connection or one of its readers has met, with the file's name and the remedy.
  std::optional<std::string> damage() const;
  void noteDamage(const Damaged& damaged);
  /// Whether this transaction has had to leave something out.
  bool metDamage() const { return metDamage_; }
  /// Runs `work`, which decodes one stored value. If that is damaged, it notes it and returns false.
  template <class Work>
  bool unlessDamaged(Work&& work) {
    try {
      work();
      return true;
    } catch (const Damaged& damaged) {
      noteDamage(damaged);
      return false;
    }
  }

  struct Size {
    Bytes file, used;
  };
  Size size();
  /// The same, inside a transaction.
  Size sizeWithin();
  const std::string& path() const { return path_; }

  /// `sql` is a literal: it is prepared once, and known by its address.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(*this, prepare(sql));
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
  /// Gives SQL that was put together at run time the lasting address that `query` needs.
  const char* keep(std::string sql) { return keptSql_.insert(std::move(sql)).first->c_str(); }
  int64_t lastRow() const;
  void script(const std::string& sql);
  /// The first column of the first row; 0 where there is none.
  int64_t number(const char* sql);

 protected:
  /// Leaves a file alone that is too damaged to open. From then on the tables, which `create` makes, are empty, and
  /// every write fails.
  void standIn(const Damaged& damaged, const std::function<void()>& create);

 private:
  friend class Rows;
  void open(int flags);
  void connect(const std::string& path, int flags, const char* vfs = nullptr);
  [[noreturn]] void failWithLastError();
  void readTransaction(const std::function<void(Database&)>& work);
  void reserveRoom();
  sqlite3_stmt* prepare(const char* sql);
  int64_t changes() const;

  const std::string path_;
  Descriptor lock_;  ///< Closed last: closing any descriptor of the file drops SQLite's own locks on it.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::set<std::string> keptSql_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
  std::mutex mutex_;
  std::atomic<Time> lastFull_;

  Database* writer_ = this;  ///< It keeps the damage that its readers meet.
  mutable std::mutex damageMutex_;
  std::optional<std::string> damage_;
  bool standsIn_ = false;
  bool skipsDamage_ = false;
  std::atomic<bool> metDamage_ = false;

  std::mutex poolMutex_;
  std::condition_variable poolChanged_;
  std::vector<std::unique_ptr<Database>> idleReaders_;
  size_t busyReaders_ = 0;
  bool trimming_ = false;
  Time trimmed_;
};

}  // namespace allot::history
