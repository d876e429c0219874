#include "shared/http/lane.h"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "shared/http/server.h"

namespace allot::http {

namespace asio = boost::asio;

Lane::Room::Room(Lane& lane, size_t size, const asio::any_io_executor& executor)
    : lane_(lane), size_(size), timer_(executor), place_(lane.waiting_.insert(lane.waiting_.end(), this)) {
  lane_.admitWaiting();
}

Lane::Room::~Room() {
  if (place_) {
    lane_.waiting_.erase(*place_);
  } else {
    lane_.used_ -= size_;
  }
  lane_.admitWaiting();
}

Task<bool> Lane::Room::await(Duration patience) {
  if (place_) {
    boost::system::error_code ignored;
    timer_.expires_after(patience);
    co_await timer_.async_wait(asio::redirect_error(asio::use_awaitable, ignored));
  }
  co_return !place_;
}

void Lane::admitWaiting() {
  for (; !closed_ && !waiting_.empty() && used_ + waiting_.front()->size_ <= kMaxBodyBytes; waiting_.pop_front()) {
    Room& room = *waiting_.front();
    used_ += room.size_;
    room.place_.reset();
    room.timer_.cancel();
  }
}

void Lane::close() {
  closed_ = true;
  workers_.join();
}

}  // namespace allot::http
