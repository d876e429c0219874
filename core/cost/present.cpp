#include "core/cost/present.h"

#include "core/accounting/pods.h"
#include "core/model/kinds/builtin.h"
#include "shared/base/cancellation.h"

namespace allot {

CostReport costPerHour(const Snapshot& snapshot, const Prices& prices, const CostQuestion& question) {
  static const Labels kNoLabels;
  Gaps gaps;
  const bool readsNamespaces = std::ranges::count(question.keys, CostKey::By::NamespaceLabel, &CostKey::by) > 0;
  const Known<Namespace> known = snapshot.all<Namespace>();
  const Index<Namespace> namespaces = readsNamespaces ? known.notingGap(gaps) : known.seenSoFar();

  CostLedger ledger(question);
  std::vector<PodCharge> charges;
  for (const auto& [name, node] : snapshot.nodes()) {
    throwIfCancelled();
    const std::optional<NodePrice> price = prices.of(*node);
    if (!price) {
      ledger.noteUnpriced(name);
      continue;
    }
    charges.clear();
    for (const Pod* pod : snapshot.podsOn(name)) {
      if (pod->finished()) continue;
      const Namespace* ns = namespaces.find("", pod->ns);
      const size_t account = ledger.accountOf({pod->ns, pod->name, pod->owner.kind, pod->owner.name, name,
                                               pod->labels.all(), ns == nullptr ? kNoLabels : ns->labels});
      const Usage usage = usageOf(snapshot, *pod).usage;
      charges.push_back({account, &pod->effective->requests, amountOf(usage.cpu), amountOf(usage.memory), 1h});
    }
    ledger.chargeNode(*price, price->perHour, 1h, charges);
  }
  ledger.closeHour();
  CostReport report = ledger.finish();
  report.span = 1h;
  report.currency = prices.currency();
  gaps.addTo(report.notices);
  return report;
}

}  // namespace allot
