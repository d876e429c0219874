#pragma once

#include "shared/http/transport.h"
// The header above must come before Asio's.
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <functional>
#include <list>
#include <optional>

namespace allot::http {

/// Threads that run handlers, and a bound on the memory of the request bodies that they are given. Only the server's
/// network thread may call it.
class WorkerPool {
 public:
  /// The memory for one request body, held until destruction. Reservations are granted in the order they were made.
  class BodyReservation {
   public:
    BodyReservation(WorkerPool& pool, size_t size, const boost::asio::any_io_executor& executor);
    BodyReservation(BodyReservation&&) = delete;
    ~BodyReservation();
    /// Returns whether the reservation was granted in time.
    Task<bool> waitUntilGranted(Duration timeout);

   private:
    friend class WorkerPool;
    WorkerPool& pool_;
    size_t size_;
    boost::asio::steady_timer timer_;
    std::optional<std::list<BodyReservation*>::iterator> queuePosition_;  ///< Empty once it is granted.
  };

  explicit WorkerPool(size_t threads) : threads_(threads) {}
  boost::asio::thread_pool& threads() { return threads_; }
  /// Grants no more reservations, and waits for the threads. Call it after the network thread has ended.
  void close();

 private:
  void grantWaiting();

  boost::asio::thread_pool threads_;
  size_t reservedBytes_ = 0;
  std::list<BodyReservation*> waiting_;
  bool closed_ = false;
};

/// Runs `work` on one of `threads`, and throws what it throws.
Task<> runOn(boost::asio::thread_pool& threads, const std::function<void()>& work);
/// The same, but calls `supervise` on the network thread ten times a second until the work is done.
Task<> runSupervisedOn(boost::asio::thread_pool& threads, const std::function<void()>& work,
                       const std::function<void()>& supervise);

}  // namespace allot::http
