#include "aggregator/history/database.h"

#include <fcntl.h>
#include <sqlite3.h>

#include "aggregator/history/schema.h"
#include "shared/base/error.h"

namespace allot::history {
namespace {

[[noreturn]] void failWith(sqlite3* connection) {
  fail(Fault::Unreachable, "the history file: {}", sqlite3_errmsg(connection));
}

Descriptor lockFile(const std::string& path) {
  makeDirectory(parentOf(path));
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) refuse("{}", systemError());
  if (!lockSoon(file)) refuse("another aggregator is using it");
  return file;
}

}  // namespace

Rows::~Rows() {
  if (statement_ == nullptr) return;
  sqlite3_reset(statement_);
  sqlite3_clear_bindings(statement_);
}

bool Rows::next() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) failWith(sqlite3_db_handle(statement_));
  return result == SQLITE_ROW;
}

std::optional<int64_t> Rows::optional(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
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

std::vector<std::string> oldestFirst(Rows rows) {
  std::vector<std::string> texts;
  while (rows.next()) texts.emplace_back(rows.text(0));
  return {texts.rbegin(), texts.rend()};
}

Database::Database(const std::string& path) : connection_(nullptr, sqlite3_close_v2) {
  try {
    if (path != ":memory:") lock_ = lockFile(path);
    sqlite3* opened = nullptr;
    const int result = sqlite3_open(path.c_str(), &opened);
    connection_.reset(opened);
    if (result != SQLITE_OK) failWith(opened);
    sqlite3_busy_timeout(opened, 5000);
    migrate();
  } catch (const Error& error) {
    refuse("{}: {}", path, error.what());
  }
}

Database::~Database() = default;

void Database::migrate() {
  const int64_t version = number("PRAGMA user_version"), newest = kMigrations.size();
  const bool empty = number("SELECT count(*) FROM sqlite_schema") == 0;
  if (!empty && number("PRAGMA application_id") != kApplicationId) refuse("it is some other program's database");
  if (version > newest) refuse("it has format {}, from a newer Allot; this one reads up to {}", version, newest);
  // auto_vacuum is ignored once the file is in WAL mode.
  script(
      "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = "
      "OFF");
  for (int64_t step = empty ? 0 : version; step < newest; ++step) {
    transact([&] {
      script(fmt::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}", kMigrations.at(step),
                         kApplicationId, step + 1));
    });
  }
}

void Database::transact(const std::function<void()>& work) {
  const std::lock_guard lock(mutex_);
  run("BEGIN");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

sqlite3_stmt* Database::prepare(const char* sql) {
  auto& statement = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK) failWith(connection_.get());
    statement.reset(prepared);
  }
  return statement.get();
}

void Database::script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) failWith(connection_.get());
}

int64_t Database::number(const char* sql) {
  Rows rows = query(sql);
  return rows.next() ? rows.integer(0) : 0;
}

int64_t Database::changes() const { return sqlite3_changes(connection_.get()); }
int64_t Database::lastRow() const { return sqlite3_last_insert_rowid(connection_.get()); }

}  // namespace allot::history
