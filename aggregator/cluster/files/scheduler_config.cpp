#include "aggregator/cluster/files/scheduler_config.h"

#include "aggregator/cluster/files/input.h"
#include "shared/base/error.h"

namespace allot {
namespace {

constexpr std::string_view kSchedulerConfigKind = "KubeSchedulerConfiguration";
/// Of two sources, the one whose name sorts first wins.
constexpr std::string_view kFromSchedulerConfigFlag = "--scheduler-config";

}  // namespace

ObjectPtr onlySchedulerConfigIn(const Documents& documents) {
  const auto* object =
      documents.objects.size() == 1 ? std::get_if<std::shared_ptr<Object>>(&documents.objects.front()) : nullptr;
  if (object == nullptr || (*object)->meta.kind != kSchedulerConfigKind)
    refuse("must hold one {} of kubescheduler.config.k8s.io, and nothing else", kSchedulerConfigKind);
  return *object;
}

void loadSchedulerConfig(const std::string& path, Caches& caches, SpecSink* specs) {
  Documents documents;
  if (!path.empty()) {
    within("--scheduler-config: " + nameOfInput(path), [&] {
      documents = readDocuments(Input(path).text(), "default", {.withSpecs = specs != nullptr});
      KindCache& cache = caches.ofKind(kSchedulerConfigKind);
      cache.replace(kFromSchedulerConfigFlag, {onlySchedulerConfigIn(documents)});
      cache.setHealth(kFromSchedulerConfigFlag, {Health::State::Listed});
    });
  }
  if (specs == nullptr) return;
  specs->listBegan(kFromSchedulerConfigFlag);
  for (Spec& spec : documents.specs) specs->note(kFromSchedulerConfigFlag, std::move(spec));
  specs->listEnded(kFromSchedulerConfigFlag);
}

}  // namespace allot
