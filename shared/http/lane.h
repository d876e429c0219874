#pragma once

#include "shared/http/wire.h"
//
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <list>

namespace allot::http {

/// Workers, and a bound on the memory of the bodies that they are to handle. For the server's network thread.
class Lane {
 public:
  /// Room for one body, held until its destruction. Room is given in the order of asking.
  class Room {
   public:
    Room(Lane& lane, size_t size, const boost::asio::any_io_executor& executor);
    Room(Room&&) = delete;
    ~Room();
    /// Returns whether it was given in time.
    Task<bool> await(Duration patience);

   private:
    friend class Lane;
    Lane& lane_;
    size_t size_;
    boost::asio::steady_timer timer_;
    std::optional<std::list<Room*>::iterator> place_;  ///< In the queue. Empty once it is given.
  };

  explicit Lane(size_t workers) : workers_(workers) {}
  boost::asio::thread_pool& workers() { return workers_; }
  /// Once the network thread has ended: wakes nobody any more, and waits for the workers.
  void close();

 private:
  void admitWaiting();

  boost::asio::thread_pool workers_;
  size_t used_ = 0;
  std::list<Room*> waiting_;
  bool closed_ = false;
};

}  // namespace allot::http
