#pragma once

#include <mutex>
#include <optional>

#include "shared/base/text.h"
#include "shared/base/time.h"

namespace allot::access {

/// Answers that hold for a while. Once it is full, the one that is nearest to its end makes room. Thread-safe.
template <class Answer>
class Memory {
 public:
  explicit Memory(size_t most) : most_(most) {}

  std::optional<Answer> recall(const std::string& question) {
    const std::lock_guard lock(mutex_);
    const Entry* entry = lookup(entries_, question);
    return entry != nullptr && entry->end->first > Clock::now() ? std::optional(entry->answer) : std::nullopt;
  }

  void keep(const std::string& question, Answer answer, Duration life) {
    const std::lock_guard lock(mutex_);
    if (const auto old = entries_.extract(question)) ends_.erase(old.mapped().end);
    while (!ends_.empty() && (entries_.size() >= most_ || ends_.begin()->first <= Clock::now())) {
      entries_.erase(ends_.begin()->second);
      ends_.erase(ends_.begin());
    }
    entries_.emplace(question, Entry{std::move(answer), ends_.emplace(Clock::now() + life, question)});
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Ends = std::multimap<Clock::time_point, std::string>;
  struct Entry {
    Answer answer;
    typename Ends::iterator end;
  };

  const size_t most_;
  std::mutex mutex_;
  ByName<Entry> entries_;
  Ends ends_;
};

}  // namespace allot::access
