#include "shared/kube/kubeconfig.h"

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <filesystem>
#include <set>

#include "shared/base/file.h"
#include "shared/json/writer.h"
#include "shared/json/yaml.h"

namespace allot::kube {
namespace {

/// Relative paths start at the folder of the kubeconfig `file`.
std::string pathIn(const json::Value& value, const std::string& file) {
  const std::string named = value.string();
  return named.empty() ? "" : (std::filesystem::absolute(file).parent_path() / named).string();
}

std::optional<std::string> tryDecodeBase64(std::string text) {
  std::erase_if(text, [](char c) { return c == '\n' || c == '\r' || c == ' ' || c == '='; });
  std::string bytes(text.size(), '\0');
  const auto [written, read] = boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size());
  if (read != text.size()) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

std::string decodeBase64(const json::Value& value) {
  const auto bytes = tryDecodeBase64(value.string());
  if (!bytes) value.fail("is not base64");
  return *bytes;
}

void readCluster(const json::Value& cluster, const std::string& file, Config& config) {
  config.server = cluster["server"].required().parsed(http::parseOrigin);
  if (!cluster["proxy-url"].text().empty()) config.proxy = cluster["proxy-url"].parsed(http::parseProxy);
  config.tls.serverName = cluster["tls-server-name"].string();
  config.tls.skipVerify = cluster["insecure-skip-tls-verify"].boolean();
  config.tls.authority = decodeBase64(cluster["certificate-authority-data"]);
  const std::string path = pathIn(cluster["certificate-authority"], file);
  if (config.tls.authority.empty() && !path.empty())
    config.tls.authority = within("certificate-authority", [&] { return readFile(path); });
}

/// What an exec plugin is told of the cluster. Plugins key their caches by it, so it is spelled as in the file.
std::string clusterInfoOf(const json::Value& cluster, const std::string& authority) {
  return json::objectText([&](json::Writer& out) {
    for (const char* key : {"server", "tls-server-name", "proxy-url"}) {
      if (!cluster[key].text().empty()) out.field(key, cluster[key].text());
    }
    for (const char* key : {"insecure-skip-tls-verify", "disable-compression"}) {
      if (cluster[key].boolean()) out.field(key, true);
    }
    if (!authority.empty()) out.field("certificate-authority-data", encodeBase64(authority));
    std::string settings = "null";
    for (const auto& extension : cluster["extensions"].items()) {
      if (extension["name"].text() == "client.authentication.k8s.io/exec" && extension["extension"])
        settings = extension["extension"].dump();
    }
    out.key("config").raw(settings);
  });
}

ExecPlugin::InteractiveMode parseInteractiveMode(const std::string& text) {
  if (text == "Never") return ExecPlugin::InteractiveMode::Never;
  if (text == "Always") return ExecPlugin::InteractiveMode::Always;
  if (text != "IfAvailable" && !text.empty()) refuse("{} must be Never, IfAvailable or Always", quote(text));
  return ExecPlugin::InteractiveMode::IfAvailable;
}

ExecPlugin readExec(const json::Value& exec, const std::string& file) {
  const std::string command = exec["command"].required().string();
  ExecPlugin plugin{
      .apiVersion = exec["apiVersion"].required().string(),
      .command = {contains(command, "/") ? pathIn(exec["command"], file) : command},
      .installHint = exec["installHint"].string(),
      .interactiveMode = exec["interactiveMode"].parsed(parseInteractiveMode),
  };
  for (const auto& argument : exec["args"].items()) plugin.command.push_back(argument.string());
  for (const auto& variable : exec["env"].items())
    plugin.environment.push_back(variable["name"].required().string() + "=" + variable["value"].string());
  return plugin;
}

/// When a JSON Web Token expires. Empty for any other token.
std::optional<Time> expiryOf(std::string_view token) {
  std::string claims(between(token, ".", ".").value_or(""));
  std::ranges::replace(claims, '-', '+');
  std::ranges::replace(claims, '_', '/');
  try {
    json::Parser parser;
    const auto seconds = parser.parse(tryDecodeBase64(claims).value_or(""))["exp"].integer();
    return seconds ? std::optional(Time(std::chrono::seconds(*seconds))) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Renewing the token is left to kubectl. It may use up the refresh token, and so must rewrite the kubeconfig.
std::string tokenOfAuthProvider(const json::Value& provider) {
  if (provider["name"].text() != "oidc")
    provider["name"].fail("kubectl has dropped every provider but oidc; use your cloud's exec plugin");
  const json::Value token = provider["config"]["id-token"];
  if (token.text().empty() || expiryOf(token.text()).value_or(Time::max()) <= now())
    token.fail("is missing or has expired; `kubectl auth whoami` renews it");
  return token.string();
}

void readCredential(const json::Value& user, const std::string& file, Config& config) {
  config.token = trim(user["token"].text());
  config.tokenFile = pathIn(user["tokenFile"], file);
  config.tls.certificate = decodeBase64(user["client-certificate-data"]);
  config.tls.key = decodeBase64(user["client-key-data"]);
  if (config.tls.certificate.empty()) config.certificateFile = pathIn(user["client-certificate"], file);
  if (config.tls.key.empty()) config.keyFile = pathIn(user["client-key"], file);
  config.username = user["username"].scalar();
  config.password = user["password"].scalar();
  if (user["exec"]) config.exec = readExec(user["exec"], file);
  if (user["auth-provider"] && config.token.empty()) config.token = tokenOfAuthProvider(user["auth-provider"]);
}

Impersonation readImpersonation(const json::Value& user) {
  Impersonation as{.user = user["as"].string(), .uid = user["as-uid"].scalar(), .groups = user["as-groups"].strings()};
  for (const auto& [key, values] : user["as-user-extra"].members()) as.extra[std::string(key)] = values.strings();
  return as;
}

}  // namespace

Kubeconfig::File::File(std::string name) : path(std::move(name)), root(parser.parse(json::readSettingsFile(path))) {}

Kubeconfig::Kubeconfig(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) files_.emplace_back(path);
}

std::string Kubeconfig::currentContext() const {
  for (const File& file : files_) {
    std::string name = within(file.path, [&] { return file.root["current-context"].scalar(); });
    if (!name.empty()) return name;
  }
  return "";
}

std::vector<std::string> Kubeconfig::namesOf(std::string_view kind) const {
  const std::string listName = std::string(kind) + "s";
  std::set<std::string> names;
  for (const File& file : files_) {
    within(file.path, [&] {
      for (const auto& item : file.root[listName].items()) names.insert(item["name"].scalar());
    });
  }
  return {names.begin(), names.end()};
}

Kubeconfig::Entry Kubeconfig::find(std::string_view kind, std::string_view name) const {
  const std::string listName = std::string(kind) + "s";
  for (const File& file : files_) {
    std::optional<Entry> found;
    within(file.path, [&] {
      for (const auto& item : file.root[listName].items()) {
        if (item["name"].scalar() != name) continue;
        if (found) item["name"].fail(fmt::format("a second {} named {}", kind, quote(name)));
        found = Entry{file.path, item[kind]};
      }
    });
    if (found) return *found;
  }
  const std::vector<std::string> known = namesOf(kind);
  refuse("{}: no {} named {}; it has {}", files_.front().path, kind, quote(name),
         known.empty() ? "none" : join(known, ", "));
}

Config Kubeconfig::read(const std::string& context) const {
  Config config{.context = context};
  std::string clusterName;
  std::string userName;
  const Entry entry = find("context", context);
  within(entry.file, [&] {
    clusterName = entry.body["cluster"].required().scalar();
    userName = entry.body["user"].scalar();
    if (const auto ns = entry.body["namespace"].scalar(); !ns.empty()) config.ns = ns;
  });
  const Entry cluster = find("cluster", clusterName);
  within(cluster.file, [&] { readCluster(cluster.body, cluster.file, config); });
  if (userName.empty()) return config;
  if (!config.server.tls && !std::ranges::binary_search(namesOf("user"), userName)) return config;

  const Entry user = find("user", userName);
  within(user.file, [&] {
    config.impersonation = readImpersonation(user.body);
    if (config.server.tls) readCredential(user.body, user.file, config);
  });
  if (config.exec && within(user.file, [&] { return user.body["exec"]["provideClusterInfo"].boolean(); }))
    config.exec->clusterInfo = within(cluster.file, [&] { return clusterInfoOf(cluster.body, config.tls.authority); });
  return config;
}

}  // namespace allot::kube
