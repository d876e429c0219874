#include "core/placement/what_if/nodes_needed.h"

#include <algorithm>
#include <utility>

namespace allot {

static constexpr int64_t kMinNodesToGuessFrom = 128;

std::optional<NodeCounts> fewestNodes(size_t kinds, const std::function<int64_t(const NodeCounts&)>& missingWith) {
  NodeCounts best(kinds);
  const int64_t missingNow = missingWith(best);
  if (missingNow == 0) return best;

  // It doubles the number of each kind. It can't help to add more than there are pods that lack a node.
  const int64_t limit = std::min(missingNow, kMaxAddedNodes);
  int64_t fewestMissing = missingNow;
  int64_t tooFew = 0;
  int64_t missingWithTooFew = missingNow;
  for (int64_t count = 0; count < limit && fewestMissing > 0;) {
    const int64_t previous = std::exchange(count, std::clamp<int64_t>(2 * count, 1, limit));
    const int64_t missing = missingWith(NodeCounts(kinds, count));
    if (missing >= fewestMissing) continue;
    missingWithTooFew = std::exchange(fewestMissing, missing);
    best.assign(kinds, count);
    tooFew = previous;
  }
  const bool isCutShort = fewestMissing > 0 && best.front() == kMaxAddedNodes;
  if (fewestMissing == missingNow || isCutShort) return std::nullopt;

  // Each node mostly helps as many pods as the last. The search first tries the number that follows from that, and the
  // one below it.
  std::vector<int64_t> guesses;
  if (kinds == 1 && tooFew >= kMinNodesToGuessFrom && missingWithTooFew < missingNow) {
    const int64_t helped = missingNow - missingWithTooFew;
    const int64_t guess = std::min(((missingNow - fewestMissing) * tooFew + helped - 1) / helped, best.front());
    guesses = {guess - 1, guess};
  }
  for (int64_t& count : best) {
    int64_t enough = count;
    for (int64_t lacking = kinds == 1 ? tooFew : -1; enough - lacking > 1;) {
      std::erase_if(guesses, [&](int64_t guess) { return guess <= lacking || guess >= enough; });
      count = guesses.empty() ? (lacking + enough) / 2 : guesses.back();
      (missingWith(best) > fewestMissing ? lacking : enough) = count;
    }
    count = enough;
  }
  return best;
}

}  // namespace allot
