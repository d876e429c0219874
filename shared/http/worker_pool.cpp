#include "shared/http/worker_pool.h"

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

}  // namespace allot::http
