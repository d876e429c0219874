#include "aggregator/api/messages/figures.h"

namespace allot::api {
namespace {

void writeFigures(json::Writer& out, const Figures& figures, FiguresOf kind) {
  if (kind == FiguresOf::Nodes) {
    out.field("capacity", figures.capacity);
    out.field("allocatable", figures.allocatable);
    out.field("free", figures.free());
    out.field("overcommit", figures.overcommit());
    out.field("overcommitOfAllocatable", figures.overcommitOfAllocatable());
  }
  out.field("requested", figures.requested);
  out.field("limits", figures.limits);
  out.field("unbounded", figures.unbounded);
  out.field("used", figures.used);
  out.field("peak", figures.peak);
}

}  // namespace

void writeResources(json::Writer& out, const ResourceSummary& resources, FiguresOf kind,
                    const std::function<void(const std::string&)>& moreFigures) {
  out.object([&] {
    for (const auto& entry : resources) {
      out.key(entry.first).object([&] {
        writeFigures(out, entry.second, kind);
        if (moreFigures) moreFigures(entry.first);
      });
    }
  });
}

}  // namespace allot::api
