#pragma once

#include <set>

#include "aggregator/cluster/cache/caches.h"
#include "aggregator/cluster/files/documents.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "shared/kube/watch.h"

namespace allot {

/// Keeps one cache up with one collection of the API server. An object that can't be decoded becomes a notice, and the
/// others go on. For one thread.
class CacheFiller : public kube::Observer {
 public:
  const std::string& kind() const { return kind_; }
  const std::string& path() const { return path_; }
  /// Has each object recorded in `specs` too, which must outlive this.
  void recordIn(SpecSink& specs);
  /// Lets it find out whether a forbidden kind is served at all.
  void discoverIn(std::shared_ptr<kube::Cluster> cluster, std::stop_token stop) {
    cluster_ = std::move(cluster);
    stop_ = std::move(stop);
  }
  void reportProgress(Progress progress) { progress_ = std::move(progress); }

  void listBegan() final;
  void listed(const json::Value& object) final;
  void unreadable(std::string_view why) final;
  void listEnded() final;
  void changed(const json::Value& object) final;
  void deleted(const json::Value& object) final;
  void health(const Error* failure) override;

 protected:
  CacheFiller(Caches& caches, std::string_view kind, std::string path)
      : caches_(caches), kind_(kind), path_(std::move(path)) {}

  /// Decodes an object into the list that is being made, or straight into the cache. Both throw on a bad object.
  virtual void addToList(const json::Value& object) = 0;
  virtual void put(const json::Value& object) = 0;
  virtual void remove(const ObjectRef& object) = 0;
  virtual void clearList() = 0;
  /// Hands the list to the cache, in place of all that it had from this collection.
  virtual void commitList() = 0;
  virtual void setHealth(Health health) = 0;
  /// Whether no answer needs the object. It throws on a bad one.
  virtual bool isIrrelevant(const json::Value& /*object*/) const { return false; }
  /// Sets the health, and records it.
  void changeHealth(Health health);
  /// Empties the cache of all that came from this collection.
  void discardList();

  Caches& caches_;
  std::shared_ptr<kube::Cluster> cluster_;
  std::stop_token stop_;

 private:
  /// Runs `decode`, and records the object or says why it is left out. Returns whether the object is kept.
  bool tryDecoding(const json::Value& object, const std::function<void()>& decode);
  void leaveOut(const ObjectRef& ref, const std::string& description, std::string_view why);
  void forgetLeftOut(const json::Value& object);

  const std::string kind_;
  const std::string path_;
  SpecSink* specs_ = nullptr;
  Progress progress_;
  int64_t listedSoFar_ = 0;
  std::set<std::string> leftOut_;  ///< The keys of their notices.
  std::string lastFailure_;
};

std::unique_ptr<CacheFiller> nodeFiller(Caches& caches);
/// With `ns`, of that namespace's pods alone.
std::unique_ptr<CacheFiller> podFiller(Caches& caches, std::string_view ns = {});
/// With `ns`, of that namespace's objects alone. The kind is marked as pending.
std::unique_ptr<CacheFiller> kindFiller(Caches& caches, const ApiResource& resource, std::string_view ns = {});
/// One for each watched kind, and with `vendors` for each of the vendors' too. Each kind is marked as pending.
std::vector<std::unique_ptr<CacheFiller>> kindFillers(Caches& caches, bool vendors);

}  // namespace allot
