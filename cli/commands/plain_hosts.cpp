#include "cli/commands/plain_hosts.h"

#include "cli/print/cells.h"

namespace allot::cli {
namespace {

Table allocatableTableOf(const std::string& title, const std::vector<json::Value>& items, const std::string& resource,
                         const Terminal& terminal) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const json::Value& item : items) texts.push_back(item.dump());
  json::Parser parser;
  return allocatableTable(title, parser.parse("[" + join(texts, ",") + "]"), resource, terminal);
}

}  // namespace

std::string plainHostTable(const std::vector<json::Value>& hosts, const std::string& resource,
                           const Terminal& terminal) {
  Table table = allocatableTableOf("PLAIN HOST", hosts, resource, terminal);
  table.notes.emplace_back("Plain hosts are not in the cluster, and are no room for pods.");
  return render(table, terminal);
}

std::string nodeAndHostTables(const std::string& title, const json::Value& items, const std::string& resource,
                              const Terminal& terminal) {
  std::vector<json::Value> nodes;
  std::vector<json::Value> hosts;
  for (const json::Value& item : items.items()) (item["kind"].text() == "host" ? hosts : nodes).push_back(item);
  if (nodes.empty() || hosts.empty()) return render(allocatableTable(title, items, resource, terminal), terminal);
  const std::string ofHosts = plainHostTable(hosts, resource, terminal);
  return render(allocatableTableOf(title, nodes, resource, terminal), terminal) +
         (ofHosts.empty() ? "" : "\n" + ofHosts);
}

}  // namespace allot::cli
