#include "shared/http/worker_pool.h"

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "shared/http/server.h"

namespace allot::http {

namespace asio = boost::asio;

WorkerPool::BodyReservation::BodyReservation(WorkerPool& pool, size_t size, const asio::any_io_executor& executor)
    : pool_(pool), size_(size), timer_(executor), queuePosition_(pool.waiting_.insert(pool.waiting_.end(), this)) {
  pool_.grantWaiting();
}

WorkerPool::BodyReservation::~BodyReservation() {
  if (queuePosition_) {
    pool_.waiting_.erase(*queuePosition_);
  } else {
    pool_.reservedBytes_ -= size_;
  }
  pool_.grantWaiting();
}

Task<bool> WorkerPool::BodyReservation::waitUntilGranted(Duration timeout) {
  if (queuePosition_) {
    boost::system::error_code ignored;
    timer_.expires_after(timeout);
    co_await timer_.async_wait(asio::redirect_error(asio::use_awaitable, ignored));
  }
  co_return !queuePosition_;
}

void WorkerPool::grantWaiting() {
  while (!closed_ && !waiting_.empty()) {
    BodyReservation& first = *waiting_.front();
    if (reservedBytes_ + first.size_ > kMaxBodyBytes) return;
    reservedBytes_ += first.size_;
    first.queuePosition_.reset();
    first.timer_.cancel();  // This wakes `waitUntilGranted`.
    waiting_.pop_front();
  }
}

void WorkerPool::close() {
  closed_ = true;
  threads_.join();
}

static Task<> asTask(const std::function<void()>& work) { co_return work(); }

Task<> runOn(asio::thread_pool& threads, const std::function<void()>& work) {
  return asio::co_spawn(threads, asTask(work), asio::use_awaitable);
}

Task<> runSupervisedOn(asio::thread_pool& threads, const std::function<void()>& work,
                       const std::function<void()>& supervise) {
  const auto networkThread = co_await asio::this_coro::executor;
  asio::steady_timer timer(networkThread);
  bool done = false;
  std::exception_ptr failure;
  const auto onDone = [&](std::exception_ptr thrown) {
    done = true;
    failure = std::move(thrown);
    timer.cancel();
  };
  asio::co_spawn(threads, asTask(work), asio::bind_executor(networkThread, onDone));
  while (!done) {
    boost::system::error_code ignored;
    timer.expires_after(100ms);
    co_await timer.async_wait(asio::redirect_error(asio::use_awaitable, ignored));
    if (!done) supervise();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace allot::http
