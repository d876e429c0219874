#pragma once

#include "aggregator/api/call.h"
#include "core/model/snapshot.h"

namespace allot::api {

/// What the body of a plan or of a question about cost may hold.
struct QuestionFiles {
  std::vector<NodePtr> nodes;
  std::vector<ObjectPtr> priceLists;
  std::vector<ObjectPtr> schedulerConfigurations;

  /// Its PriceLists, if it has any, take the place of all that the snapshot has.
  void applyTo(Snapshot& snapshot) const;
};

/// Throws on any other kind of object.
QuestionFiles readQuestionFiles(const Call& call);

}  // namespace allot::api
