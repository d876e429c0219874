#include "core/model/kinds/domain_list.h"
#include "core/scheduler/plugins/make_plugin.h"

namespace allot {

/// Keeps a pod on the nodes of the domains that serve its scheduler name, and off those that others hold exclusively.
class SchedulerDomain final : public Plugin {
 public:
  explicit SchedulerDomain(const PluginContext& context)
      : Plugin(context, {.name = "SchedulerDomain", .isStatic = true}), domains_(domainsOf(context.snapshot)) {
    context.gaps.note(Domain::kKind, context.snapshot.all<Domain>().health());
  }

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    if (domains_.empty() || pod.bypassesScheduler()) return;
    candidates.ruleOutEach([&](NodeId node) { return reasonsFor(pod, cluster().node(node)); });
  }

 private:
  std::vector<Reason> reasonsFor(const PodToPlace& pod, const Node& node) const {
    const Domain* own = nullptr;
    bool insideOwn = false;
    for (const Domain& domain : domains_) {
      const std::string& name = domain.meta.name;
      if (domain.serves(pod.constraints->schedulerName)) {
        own = &domain;
        insideOwn = insideOwn || domain.contains(node.labels);
      } else if (domain.exclusive && domain.contains(node.labels) && !pod.pod.isDaemonOrStatic()) {
        return {{reason::kReservedForDomain, name, "node(s) were reserved for scheduler domain " + name}};
      }
    }
    if (own == nullptr || insideOwn) return {};
    return {{reason::kOutsideDomain, own->meta.name, "node(s) were outside scheduler domain " + own->meta.name}};
  }

  std::vector<Domain> domains_;
};

template std::unique_ptr<Plugin> makePlugin<SchedulerDomain>(const PluginContext&);

}  // namespace allot
