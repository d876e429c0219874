#include "aggregator/controllers/apply.h"

#include "shared/json/writer.h"

namespace allot {

std::string objectOf(const ApiResource& kind, const Meta& meta, std::string_view spec) {
  return json::objectText([&](json::Writer& out) {
    out.field("apiVersion", kind.apiVersion);
    out.field("kind", kind.kind);
    out.key("metadata").object([&] {
      out.field("name", meta.name);
      if (!meta.ns.empty()) out.field("namespace", meta.ns);
      if (meta.store == Store::Database) out.field("creationTimestamp", meta.created);
    });
    out.key("spec").raw(spec);
  });
}

std::optional<std::string> applySpec(kube::Client& client, const ApiResource& kind, const Meta& meta,
                                     std::string_view spec) {
  http::Response response =
      client.send({"POST", kind.path(meta.ns), {{"content-type", "application/json"}}, objectOf(kind, meta, spec)});
  if (response.status == 404 && !contains(response.body, R"("kind":"namespaces")")) return std::nullopt;
  if (response.status == 409) {
    response = client.send({"PATCH",
                            kind.path(meta.ns, meta.name),
                            {{"content-type", "application/json-patch+json"}},
                            fmt::format(R"([{{"op":"add","path":"/spec","value":{}}}])", spec)});
  }
  if (!response.ok()) throw http::errorOf(response);
  return std::move(response.body);
}

void deleteObject(kube::Client& client, const std::string& path) {
  if (const http::Response response = client.send({"DELETE", path}); !response.ok() && response.status != 404)
    throw http::errorOf(response);
}

}  // namespace allot
