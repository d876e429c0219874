#include "aggregator/cluster/decode/template_hash.h"

#include <algorithm>
#include <numeric>

#include "aggregator/cluster/decode/applied_template.h"
#include "shared/base/error.h"

// A template is reduced to its leaves: one hash for each value and the path to it. What the API server would fill in or
// leave out makes no leaf, so a manifest has the same leaves as the object that was made from it.
namespace allot {
namespace {

using json::Value;

/// A value that means the same as leaving the field out. An empty `parent` stands for any.
struct FieldDefault {
  std::string_view parent, field, value;
};

constexpr FieldDefault kFieldDefaults[] = {
    {"spec", "restartPolicy", "Always"},
    {"spec", "dnsPolicy", "ClusterFirst"},
    {"spec", "schedulerName", "default-scheduler"},
    {"spec", "terminationGracePeriodSeconds", "30"},
    {"spec", "volumeMode", "Filesystem"},
    {"", "terminationMessagePath", "/dev/termination-log"},
    {"", "terminationMessagePolicy", "File"},
    {"ports", "protocol", "TCP"},
    {"", "timeoutSeconds", "1"},
    {"", "periodSeconds", "10"},
    {"", "successThreshold", "1"},
    {"", "failureThreshold", "3"},
    {"httpGet", "path", "/"},
    {"httpGet", "scheme", "HTTP"},
    {"fieldRef", "apiVersion", "v1"},
    {"fileKeyRef", "optional", "false"},
    {"", "defaultMode", "420"},
    {"serviceAccountToken", "expirationSeconds", "3600"},
    {"iscsi", "iscsiInterface", "default"},
    {"rbd", "pool", "rbd"},
    {"rbd", "user", "admin"},
    {"rbd", "keyring", "/etc/ceph/keyring"},
    {"azureDisk", "cachingMode", "ReadWrite"},
    {"azureDisk", "fsType", "ext4"},
    {"azureDisk", "kind", "Shared"},
    {"scaleIO", "storageMode", "ThinProvisioned"},
    {"scaleIO", "fsType", "xfs"},
};

/// The API server takes 0 or false in these for absent. Elsewhere, as in `runAsUser: 0`, such a value has a meaning.
constexpr std::string_view kAbsentWhenZero[] = {"hostNetwork",
                                                "hostPID",
                                                "hostIPC",
                                                "stdin",
                                                "stdinOnce",
                                                "tty",
                                                "readOnly",
                                                "hostPort",
                                                "initialDelaySeconds",
                                                "timeoutSeconds",
                                                "periodSeconds",
                                                "successThreshold",
                                                "failureThreshold",
                                                "divisor",
                                                "partition",
                                                "lun",
                                                "chapAuthDiscovery",
                                                "chapAuthSession",
                                                "sslEnabled"};

/// The labels and annotations that controllers and `kubectl rollout restart` add to a template.
constexpr std::string_view kAddedKeys[] = {"pod-template-hash",
                                           "rollouts-pod-template-hash",
                                           "controller-uid",
                                           "job-name",
                                           "batch.kubernetes.io/controller-uid",
                                           "batch.kubernetes.io/job-name",
                                           "kubectl.kubernetes.io/restartedAt"};

bool isFieldDefault(std::string_view parent, std::string_view field, std::string_view value) {
  if (value.empty()) return true;
  if ((value == "0" || value == "false") && std::ranges::count(kAbsentWhenZero, field) > 0) return true;
  return std::ranges::any_of(kFieldDefaults, [&](const FieldDefault& it) {
    return it.field == field && it.value == value && (it.parent.empty() || it.parent == parent);
  });
}

std::string_view defaultPullPolicy(std::string_view image) {
  const size_t digest = image.find('@');
  std::string_view name = image.substr(0, digest);
  name = name.substr(name.rfind('/') + 1);
  const bool isLatest = contains(name, ":") ? name.ends_with(":latest") : digest == std::string_view::npos;
  return isLatest ? "Always" : "IfNotPresent";
}

bool isScalar(const Value& value) { return value.type() != Value::Type::Object && value.type() != Value::Type::Array; }

/// The hash of a path that goes on by `step`. The constants are those of SplitMix64.
size_t extended(size_t path, size_t step) {
  uint64_t mixed = path * 31 + step + 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31U);
}
size_t extended(size_t path, std::string_view step) { return extended(path, std::hash<std::string_view>()(step)); }

class TemplateLeaves {
 public:
  struct Omitted {
    bool metadata = false;
    std::vector<std::string> imagesOf;  ///< Names of containers.
  };

  TemplateLeaves(const Value& podTemplate, Omitted omitted)
      : omitted_(std::move(omitted)), hostNetwork_(podTemplate["spec"]["hostNetwork"].boolean()) {
    if (!omitted_.metadata) addValue(0, "metadata", podTemplate["metadata"]);
    addValue(1, "spec", podTemplate["spec"]);
    std::ranges::sort(leaves_);
    leaves_.erase(std::unique(leaves_.begin(), leaves_.end()), leaves_.end());
  }

  size_t hash() const { return std::accumulate(leaves_.begin(), leaves_.end(), size_t{0}); }
  bool includes(const TemplateLeaves& other) const { return std::ranges::includes(leaves_, other.leaves_); }

 private:
  void addLeaf(size_t path, std::string_view value) { leaves_.push_back(extended(path, value)); }

  void addQuantity(size_t path, std::string_view resource, const Value& value) {
    const Quantity quantity = value ? value.parsed(Quantity::parse) : Quantity();
    addLeaf(path, formatQuantity(quantity.amount(resource)));
  }

  /// `field` is the name of the member that holds `value`, or the list that it is in.
  void addValue(size_t path, std::string_view field, const Value& value) {
    if (isScalar(value)) {
      if (value) addLeaf(path, value.scalar());
    } else if (value.type() == Value::Type::Array) {
      size_t index = 0;
      for (const Value& item : value.items()) addValue(extended(path, index++), field, item);
    } else {
      // An empty selector matches everything, and an absent one nothing.
      if (field == "labelSelector" || field == "namespaceSelector") addLeaf(path, "");
      for (const auto& [name, member] : value.members()) {
        // The API server writes the account under its old name too.
        if (name == "serviceAccount" && !value["serviceAccountName"].scalar().empty()) continue;
        const size_t below = extended(path, name == "serviceAccount" ? "serviceAccountName" : name);
        if (isScalar(member)) {
          addScalar(below, field, value, name, member);
        } else {
          addValue(below, name, member);
        }
      }
    }
  }

  void addScalar(size_t path, std::string_view parent, const Value& object, std::string_view field,
                 const Value& value) {
    if (parent == "requests" || parent == "limits" || parent == "overhead") return addQuantity(path, field, value);
    const std::string text = value.scalar();
    if (parent == "labels" || parent == "annotations") {
      if (std::ranges::count(kAddedKeys, field) == 0) addLeaf(path, text);
      return;
    }
    if (parent == "nodeSelector" || parent == "matchLabels") return addLeaf(path, text);
    if (isFieldDefault(parent, field, text) || followsFromOthers(object, field, text)) return;
    if (field == "sizeLimit") return addQuantity(path, kMemory, value);
    if (field == "divisor") return addQuantity(path, kCpu, value);
    addLeaf(path, text);
  }

  bool followsFromOthers(const Value& object, std::string_view field, std::string_view text) const {
    if (field == "hostPort") return hostNetwork_ && text == object["containerPort"].scalar();
    if (field == "pullPolicy") return text == defaultPullPolicy(object["reference"].scalar());
    if (field != "image" && field != "imagePullPolicy") return field == "creationTimestamp";
    if (std::ranges::count(omitted_.imagesOf, object["name"].scalar()) > 0) return true;
    return field == "imagePullPolicy" && text == defaultPullPolicy(object["image"].scalar());
  }

  Omitted omitted_;
  bool hostNetwork_;
  std::vector<size_t> leaves_;
};

/// The containers of a DeploymentConfig whose images an image stream sets, whatever the manifest says.
std::vector<std::string> triggeredContainers(const Value& object) {
  std::vector<std::string> names;
  for (const Value& trigger : object["spec"]["triggers"].items()) {
    for (std::string& name : trigger["imageChangeParams"]["containerNames"].strings()) names.push_back(std::move(name));
  }
  return names;
}

/// Empty where another has changed a field of the manifest, since applying it again would change that back.
std::optional<size_t> hashOfLastApplied(const Value& object, const TemplateLeaves& live,
                                        const TemplateLeaves::Omitted& omitted) {
  try {
    const std::string text = appliedTemplateOf(object);
    if (text.empty()) return std::nullopt;
    json::Parser parser;
    const TemplateLeaves applied(parser.parse(text), omitted);
    return live.includes(applied) ? std::optional(applied.hash()) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // Anyone may write kubectl's annotation, and a damaged one says nothing.
  }
}

}  // namespace

void hashTemplate(const json::Value& object, const json::Value& podTemplate, Workload& workload) {
  TemplateLeaves::Omitted omitted;
  if (workload.meta.kind == "DeploymentConfig") omitted.imagesOf = triggeredContainers(object);
  const TemplateLeaves leaves(podTemplate, omitted);
  workload.templateHash = leaves.hash();
  workload.appliedHash = hashOfLastApplied(object, leaves, omitted);
  if (workload.meta.kind != "CloneSet") return;

  omitted.metadata = true;
  for (const Value& container : podTemplate["spec"]["containers"].items())
    omitted.imagesOf.push_back(container["name"].scalar());
  workload.fixedHash = TemplateLeaves(podTemplate, std::move(omitted)).hash();
}

}  // namespace allot
