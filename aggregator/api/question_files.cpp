#include "aggregator/api/question_files.h"

#include "aggregator/cluster/files/documents.h"
#include "core/model/kinds/price_list.h"
#include "core/model/kinds/scheduler.h"
#include "shared/base/error.h"

namespace allot::api {

void QuestionFiles::applyTo(Snapshot& snapshot) const {
  if (!priceLists.empty()) {
    auto kinds = std::make_shared<ByName<KindSnapshotPtr>>(*snapshot.kinds);
    kinds->erase(std::string(PriceList::kKind));
    snapshot.kinds = std::move(kinds);
  }
  snapshot.putObjects(priceLists);
  snapshot.putObjects(schedulerConfigurations);
}

QuestionFiles readQuestionFiles(const Call& call) {
  std::string body = call.body;
  QuestionFiles files;
  for (const Manifest& manifest : readDocuments(json::toUtf8(body), "default").objects) {
    if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}", error);
    const auto* object = std::get_if<std::shared_ptr<Object>>(&manifest);
    const auto* skipped = std::get_if<Skipped>(&manifest);
    if (const auto* node = std::get_if<NodePtr>(&manifest)) {
      files.nodes.push_back(*node);
    } else if (object != nullptr && as<PriceList>(**object) != nullptr) {
      files.priceLists.push_back(*object);
    } else if (object != nullptr && as<SchedulerConfiguration>(**object) != nullptr) {
      files.schedulerConfigurations.push_back(*object);
    } else if (skipped == nullptr || !skipped->description.empty()) {
      refuse("the body may hold only Nodes, PriceLists and a KubeSchedulerConfiguration");
    }
  }
  return files;
}

}  // namespace allot::api
