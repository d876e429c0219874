#include "shared/http/connection_table.h"

#include <algorithm>

namespace allot::http {

void ConnectionTable::Entry::assignTo(const std::string& caller) {
  leave();
  caller_ = caller;
  std::list<Entry*>& entries = table_.byCaller_[caller_];
  position_ = entries.insert(entries.end(), this);
  ++table_.size_;
}

void ConnectionTable::Entry::leave() {
  if (!position_) return;
  const auto found = table_.byCaller_.find(caller_);
  found->second.erase(*position_);
  position_.reset();
  if (found->second.empty()) table_.byCaller_.erase(found);
  --table_.size_;
}

bool ConnectionTable::makeRoom() {
  if (size_ < capacity_) return true;
  const auto connectionsOf = [](const auto& caller) { return caller.second.size(); };
  const std::list<Entry*>& most = std::ranges::max_element(byCaller_, {}, connectionsOf)->second;
  if (most.size() == 1) return false;
  const auto found = std::ranges::find_if(most, [](const Entry* entry) { return entry->transport_.waitsForPeer(); });
  if (found == most.end()) return false;
  Entry& oldest = **found;
  oldest.transport_.abort();
  oldest.leave();
  return true;
}

}  // namespace allot::http
