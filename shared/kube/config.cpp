#include "shared/kube/config.h"

#include <boost/beast/core/detail/base64.hpp>
#include <filesystem>
#include <list>

#include "shared/base/file.h"
#include "shared/json/value.h"
#include "shared/json/yaml.h"

namespace allot::kube {
namespace {

namespace base64 = boost::beast::detail::base64;

constexpr std::string_view kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount";

struct File {
  explicit File(std::string name) : path(std::move(name)), root(parser.parse(json::readSettingsFile(path))) {}
  std::string path;
  json::Parser parser;
  json::Value root;
};

/// A cluster, a user or a context, and the file that it is in.
struct Entry {
  const File* file;
  json::Value body;

  /// Relative paths start at the kubeconfig's folder.
  std::string path(std::string_view key) const {
    const std::string named = body[key].string();
    return named.empty() ? "" : (std::filesystem::absolute(file->path).parent_path() / named).string();
  }
};

Entry findEntry(const std::list<File>& files, std::string_view kind, std::string_view name) {
  const std::string listName = std::string(kind) + "s";
  std::vector<std::string> known;
  for (const File& file : files) {
    std::optional<Entry> found;
    within(file.path, [&] {
      for (const auto& item : file.root[listName].items()) {
        known.push_back(item["name"].scalar());
        if (known.back() != name) continue;
        if (found) item["name"].fail(fmt::format("a second {} named {}", kind, quote(name)));
        found = Entry{&file, item[kind]};
      }
    });
    if (found) return *found;
  }
  refuse("{}: no {} named {}; it has {}", files.front().path, kind, quote(name),
         known.empty() ? "none" : join(known, ", "));
}

std::string decodeBase64(const json::Value& value) {
  std::string text = value.string();
  std::erase_if(text, [](char c) { return c == '\n' || c == '\r' || c == ' ' || c == '='; });
  std::string bytes(text.size(), '\0');
  const auto [written, read] = base64::decode(bytes.data(), text.data(), text.size());
  if (read != text.size()) value.fail("is not base64");
  bytes.resize(written);
  return bytes;
}

void readCluster(const Entry& cluster, Config& config) {
  const json::Value& body = cluster.body;
  config.server = body["server"].required().parsed(http::parseOrigin);
  if (!body["proxy-url"].text().empty()) {
    body["proxy-url"].fail("proxies are not supported; run `kubectl proxy` and name that as the server");
  }
  config.tls.serverName = body["tls-server-name"].string();
  config.tls.skipVerify = body["insecure-skip-tls-verify"].boolean();
  config.tls.authority = decodeBase64(body["certificate-authority-data"]);
  if (const auto path = cluster.path("certificate-authority"); config.tls.authority.empty() && !path.empty()) {
    config.tls.authority = within("certificate-authority", [&] { return readFile(path); });
  }
}

ExecPlugin readExec(const Entry& exec) {
  const std::string command = exec.body["command"].required().string();
  ExecPlugin plugin{
      .apiVersion = exec.body["apiVersion"].required().string(),
      .command = {contains(command, "/") ? exec.path("command") : command},
      .installHint = exec.body["installHint"].string(),
      .wantsClusterInfo = exec.body["provideClusterInfo"].boolean(),
  };
  for (const auto& argument : exec.body["args"].items()) plugin.command.push_back(argument.string());
  for (const auto& variable : exec.body["env"].items()) {
    plugin.environment.push_back(variable["name"].required().string() + "=" + variable["value"].string());
  }
  return plugin;
}

void readUser(const Entry& user, Config& config) {
  const json::Value& body = user.body;
  config.token = trim(body["token"].text());
  config.tokenFile = user.path("tokenFile");
  config.tls.certificate = decodeBase64(body["client-certificate-data"]);
  config.tls.key = decodeBase64(body["client-key-data"]);
  if (config.tls.certificate.empty()) config.certificateFile = user.path("client-certificate");
  if (config.tls.key.empty()) config.keyFile = user.path("client-key");
  if (body["exec"]) config.exec = readExec({user.file, body["exec"]});
  config.impersonate = body["as"].string();
  for (const char* unsupported : {"auth-provider", "username", "as-groups"}) {
    if (body[unsupported]) body[unsupported].fail("is not supported; use a token, a client certificate or exec");
  }
}

std::optional<Config> inCluster() {
  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  const std::string port = environment("KUBERNETES_SERVICE_PORT");
  const std::string folder(kServiceAccount);
  if (host.empty() || port.empty() || !exists(folder + "/token")) return std::nullopt;
  return Config{
      .server = {.tls = true, .host = host, .port = port},
      .tls = {.authority = readFile(folder + "/ca.crt")},
      .ns = std::string(trim(tryReadFile(folder + "/namespace").value_or("default"))),
      .tokenFile = folder + "/token",
  };
}

}  // namespace

Config readKubeconfigs(const std::vector<std::string>& paths, const std::string& context) {
  std::list<File> files;
  std::string chosen = context;
  for (const auto& path : paths) {
    const File& file = files.emplace_back(path);
    if (chosen.empty()) chosen = within(path, [&] { return file.root["current-context"].scalar(); });
  }
  if (chosen.empty()) refuse("{}: current-context is not set; name one with --context", join(paths, ", "));

  Config config;
  std::string clusterName;
  std::string userName;
  const Entry entry = findEntry(files, "context", chosen);
  within(entry.file->path, [&] {
    clusterName = entry.body["cluster"].required().scalar();
    userName = entry.body["user"].scalar();
    if (const auto ns = entry.body["namespace"].scalar(); !ns.empty()) config.ns = ns;
  });
  const Entry cluster = findEntry(files, "cluster", clusterName);
  within(cluster.file->path, [&] { readCluster(cluster, config); });
  if (!userName.empty()) {
    const Entry user = findEntry(files, "user", userName);
    within(user.file->path, [&] { readUser(user, config); });
  }
  return config;
}

std::optional<Config> findConfig(const ConfigChoice& choice) {
  if (!choice.kubeconfig.empty()) return readKubeconfigs({choice.kubeconfig}, choice.context);
  const std::string listed = environment("KUBECONFIG");
  std::vector<std::string> paths;
  for (const auto path : split(listed, ':')) paths.emplace_back(path);
  if (listed.empty() && choice.tryHome) paths.push_back(environment("HOME") + "/.kube/config");
  std::erase_if(paths, [](const std::string& path) { return !exists(path); });
  if (!paths.empty()) return readKubeconfigs(paths, choice.context);
  if (!listed.empty()) refuse("KUBECONFIG names no file that exists: {}", listed);
  if (!choice.context.empty()) refuse("--context needs a kubeconfig");
  return inCluster();
}

std::string encodeBase64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

}  // namespace allot::kube
