#include "aggregator/store/sqlite/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>

#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot::history {
namespace {

constexpr size_t kIdleReaders = 4;
constexpr int64_t kLargeLog = 256 * kMebibyte;
constexpr Duration kFullFor = 1min;
constexpr Bytes kRoomToGoOn(kMebibyte / 4);

bool meansNoRoom(int cause) { return cause == ENOSPC || cause == EDQUOT; }

/// SQLite takes a file without its header for another program's. One that begins with zeros has lost it.
bool beginsWithZeros(sqlite3* connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  std::array<char, 16> start{};
  return file != nullptr && file->pMethods != nullptr &&
         file->pMethods->xRead(file, start.data(), start.size(), 0) == SQLITE_OK && start == decltype(start){};
}

bool isDamage(sqlite3* connection) {
  if (sqlite3_errcode(connection) == SQLITE_NOTADB) return beginsWithZeros(connection);
  const int code = sqlite3_extended_errcode(connection);
  return sqlite3_errcode(connection) == SQLITE_CORRUPT || code == SQLITE_IOERR_READ || code == SQLITE_IOERR_CORRUPTFS;
}

}  // namespace

Rows::~Rows() {
  if (statement_ == nullptr) return;
  sqlite3_reset(statement_);
  sqlite3_clear_bindings(statement_);
}

bool Rows::next() {
  const int result = sqlite3_step(statement_);
  if (result == SQLITE_ROW || result == SQLITE_DONE) return result == SQLITE_ROW;
  if (!db_.skipsDamage_) db_.failWithLastError();
  return db_.unlessDamaged([&] { db_.failWithLastError(); });
}

int Rows::columns() const { return sqlite3_column_count(statement_); }

std::optional<int64_t> Rows::optional(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::optional<Time> Rows::optionalTime(int column) const {
  return optional(column) ? std::optional(time(column)) : std::nullopt;
}

std::optional<double> Rows::real(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(statement_, column);
}

std::string_view Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Rows::bind(int place, int64_t value) { sqlite3_bind_int64(statement_, place, value); }
void Rows::bind(int place, double value) { sqlite3_bind_double(statement_, place, value); }
void Rows::bind(int place, const Rows& from, int column) {
  sqlite3_bind_value(statement_, place, sqlite3_column_value(from.statement_, column));
}

// SQLITE_TRANSIENT is a cast of -1.
// NOLINTBEGIN(performance-no-int-to-ptr)
void Rows::bind(int place, std::string_view value) {
  sqlite3_bind_text64(statement_, place, value.empty() ? "" : value.data(), value.size(), SQLITE_TRANSIENT,
                      SQLITE_UTF8);
}
void Rows::bind(int place, Blob value) {
  sqlite3_bind_blob64(statement_, place, value.bytes.data(), value.bytes.size(), SQLITE_TRANSIENT);
}
// NOLINTEND(performance-no-int-to-ptr)

Database::Database(const std::string& path, ReadWrite access)
    : path_(path), lock_(std::move(access.lock)), connection_(nullptr, sqlite3_close_v2) {
  open(SQLITE_OPEN_READWRITE);
}

Database::Database(const std::string& path, ReadOnly /*tag*/) : path_(path), connection_(nullptr, sqlite3_close_v2) {
  try {
    open(SQLITE_OPEN_READONLY);
    if (format() == 0) refuse("it holds no history");
  } catch (const Damaged&) {
    throw;
  } catch (const Error& error) {
    refuse("{}: {}", path, error.what());
  }
}

Database::~Database() = default;

void Database::open(int flags) {
  connect(path_, flags);
  try {
    script("PRAGMA schema_version");
  } catch (const DiskFull&) {
    // There is no room for the log's index, FILE-shm. This VFS keeps it in memory, and locks other processes out.
    connect(path_, SQLITE_OPEN_READWRITE, "unix-excl");
    lastFull_ = now();
  } catch (const Error&) {
    return;  // The next statement meets it too.
  }
}

void Database::connect(const std::string& path, int flags, const char* vfs) {
  statements_.clear();
  connection_.reset();
  // Counting its memory takes a lock for each allocation.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(path.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, vfs);
  connection_.reset(opened);
  if (result != SQLITE_OK) failWithLastError();
  sqlite3_busy_timeout(opened, 5000);
  // Closing would otherwise write to a file that turns out not to be ours.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Database::failWithLastError() {
  sqlite3* connection = connection_.get();
  const int code = sqlite3_errcode(connection);
  const bool isIoError = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  if (code == SQLITE_FULL || (isIoError && meansNoRoom(sqlite3_system_errno(connection)))) throw DiskFull();
  if (isDamage(connection)) throw Damaged(sqlite3_errmsg(connection));
  fail(Fault::Unreachable, "the history file: {}", sqlite3_errmsg(connection));
}

std::optional<std::string> Database::damage() const {
  const std::lock_guard lock(writer_->damageMutex_);
  return writer_->damage_;
}

void Database::noteDamage(const Damaged& damaged) {
  metDamage_ = true;
  const std::lock_guard lock(writer_->damageMutex_);
  if (writer_->damage_) return;
  writer_->damage_ = fmt::format(
      "{0} is damaged ({1}); stop the aggregator, and restore a backup or run: allot verify {0} --salvage NEW-FILE",
      path_, damaged.what());
  if (writer_->lock_) log::warning("{}", *writer_->damage_);
}

void Database::standIn(const Damaged& damaged, const std::function<void()>& create) {
  connect(std::string(kInMemory), SQLITE_OPEN_READWRITE);
  create();
  standsIn_ = true;
  noteDamage(Damaged(fmt::format("it can't be opened, and nothing is being stored: {}", damaged.what())));
}

int64_t Database::format() {
  if (number("SELECT count(*) FROM sqlite_schema") == 0) return 0;
  if (number("PRAGMA application_id") != kApplicationId) refuse("it is some other program's database");
  return number("PRAGMA user_version");
}

void Database::useWriteAheadLog() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY;"
      " PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 16777216");
}

/// Grows the file before the log is told of its new pages. A checkpoint then needs no room, so a full disk stops
/// neither a backup nor the reuse of the log.
void Database::reserveRoom() {
  struct stat file {};
  if (!lock_ || fstat(lock_.get(), &file) != 0) return;
  const int64_t missing = number("PRAGMA page_size") * number("PRAGMA page_count") - file.st_size;
  if (missing > 0 && meansNoRoom(posix_fallocate(lock_.get(), file.st_size, missing))) throw DiskFull();
}

void Database::requireRoom() {
  struct statvfs disk {};
  if (!full() || fstatvfs(lock_.get(), &disk) != 0) return;
  const Size size = sizeWithin();
  if (size.file - size.used + Bytes(static_cast<int64_t>(disk.f_bavail * disk.f_frsize)) < kRoomToGoOn)
    throw DiskFull();
}

void Database::transact(const std::function<void()>& work) {
  const std::lock_guard lock(mutex_);
  if (standsIn_) throw Damaged(damage().value_or(""));
  const auto rollBack = [&] { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); };
  try {
    run("BEGIN");
    work();
    reserveRoom();
    run("COMMIT");
  } catch (const DiskFull&) {
    rollBack();
    lastFull_ = now();
    sqlite3_wal_checkpoint(connection_.get(), nullptr);  // Then the space of the log can be reused.
    throw;
  } catch (const Damaged& damaged) {
    rollBack();
    noteDamage(damaged);
    throw Damaged(damage().value_or(""));
  } catch (const std::exception&) {
    rollBack();
    throw;
  }
}

void Database::readTransaction(const std::function<void(Database&)>& work) {
  const std::lock_guard lock(mutex_);
  const auto end = [](Database* self) {
    self->skipsDamage_ = false;
    // SQLite refuses to commit a transaction that has met damage.
    sqlite3_exec(self->connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  };
  run("BEGIN");
  const std::unique_ptr<Database, decltype(end)> endOnExit(this, end);
  skipsDamage_ = true;
  metDamage_ = standsIn_;
  try {
    work(*this);
  } catch (const Damaged& damaged) {
    noteDamage(damaged);
    throw Damaged(damage().value_or(""));
  }
}

void Database::read(const std::function<void(Database&)>& work) {
  if (path_ == kInMemory || standsIn_) return readTransaction(work);
  std::unique_ptr<Database> reader;
  std::unique_lock lock(poolMutex_);
  poolChanged_.wait(lock, [&] { return !trimming_; });
  if (!idleReaders_.empty()) {
    reader = std::move(idleReaders_.back());
    idleReaders_.pop_back();
  }
  ++busyReaders_;
  lock.unlock();
  const auto giveBack = [&](Database* /*self*/) {
    lock.lock();
    --busyReaders_;
    if (reader && idleReaders_.size() < kIdleReaders) idleReaders_.push_back(std::move(reader));
    poolChanged_.notify_all();
  };
  const std::unique_ptr<Database, decltype(giveBack)> giveBackOnExit(this, giveBack);
  try {
    if (!reader) reader = std::make_unique<Database>(path_, ReadOnly{});
  } catch (const Error& error) {
    fail(Fault::Unreachable, "{}", error.what());
  }
  reader->writer_ = this;
  reader->readTransaction(work);
}

void Database::trimLog() {
  struct stat log {};
  if (stat((path_ + "-wal").c_str(), &log) != 0 || log.st_size < kLargeLog) return;
  std::unique_lock lock(poolMutex_);
  if (std::chrono::abs(now() - trimmed_) < 1min) return;
  trimmed_ = now();
  trimming_ = true;
  if (poolChanged_.wait_for(lock, 2s, [&] { return busyReaders_ == 0; })) {
    const std::lock_guard writing(mutex_);
    sqlite3_wal_checkpoint(connection_.get(), nullptr);
  }
  trimming_ = false;
  poolChanged_.notify_all();
}

std::function<std::string()> Database::freeze() {
  if (standsIn_) throw Damaged(damage().value_or(""));
  const auto reader = std::make_shared<Database>(path_, ReadOnly{});
  const std::lock_guard lock(mutex_);
  if (sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_FULL, nullptr, nullptr) != SQLITE_OK)
    failWithLastError();
  // This reader sees exactly what the file holds now. While it is open, no checkpoint can change the file.
  reader->run("BEGIN");
  return [this, reader, wasFull = full(), size = reader->sizeWithin().file.value, done = int64_t{0}]() mutable {
    if (!wasFull && full()) throw DiskFull();  // The log, which grows during a backup, has filled the disk.
    std::string piece(std::min<int64_t>(size - done, kMebibyte), '\0');
    if (pread(lock_.get(), piece.data(), piece.size(), done) != std::ssize(piece))
      fail(Fault::Unreachable, "reading the history file: {}", systemError());
    done += std::ssize(piece);
    return piece;
  };
}

bool Database::full() const { return std::chrono::abs(now() - lastFull_.load()) < kFullFor; }

Database::Size Database::sizeWithin() {
  const int64_t page = number("PRAGMA page_size"), pages = number("PRAGMA page_count");
  return {Bytes(page * pages), Bytes(page * (pages - number("PRAGMA freelist_count")))};
}

Database::Size Database::size() {
  Size found;
  readTransaction([&](Database& db) { found = db.sizeWithin(); });
  return found;
}

sqlite3_stmt* Database::prepare(const char* sql) {
  auto& statement = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK) failWithLastError();
    statement.reset(prepared);
  }
  return statement.get();
}

void Database::script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) failWithLastError();
}

int64_t Database::number(const char* sql) {
  Rows rows = query(sql);
  return rows.next() ? rows.integer(0) : 0;
}

int64_t Database::changes() const { return sqlite3_changes(connection_.get()); }
int64_t Database::lastRow() const { return sqlite3_last_insert_rowid(connection_.get()); }

}  // namespace allot::history
