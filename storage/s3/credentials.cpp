#include "storage/s3/credentials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/environment.hpp"
#include "storage/s3/credential_process.hpp"
#include "storage/s3/http.hpp"
#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

using namespace std::chrono_literals;

/// They go into headers, where a line break would start another.
Credentials checked(Credentials credentials, const std::string& source) {
  if (credentials.key_id.empty() || credentials.secret.empty())
    throw StoreError(EACCES, source + " has only one of the access key's id and its secret");
  const std::string all = credentials.key_id + credentials.secret + credentials.token;
  if (std::ranges::any_of(all, [](unsigned char c) { return c < ' '; }))
    throw StoreError(EACCES, source + " has a line break or control character in a credential");
  return credentials;
}

Credentials credentials_of(const ProfileSource& source) {
  const Profile profile = read_profile(source);
  const std::string label = fmt::format("the profile '{}'", profile.name);
  const std::string advice =
      "add a profile with 'credential_process = aws configure export-credentials --profile " +
      profile.name + " --format process', and name it in $AWS_PROFILE";
  for (const std::string kind : {"role_arn", "sso_session", "sso_start_url"}) {
    // Tools that wrap single sign-on keep its settings beside their credential_process.
    const bool is_wrapped = kind.starts_with("sso") && !profile["credential_process"].empty();
    if (profile[kind].empty() || is_wrapped) continue;
    throw StoreError(EACCES,
                     fmt::format("{} uses {}, which is not supported; {}", label, kind, advice));
  }
  const Credentials keys{profile["aws_access_key_id"], profile["aws_secret_access_key"],
                         profile["aws_session_token"]};
  if (!keys.key_id.empty() || !keys.secret.empty()) return checked(keys, label);
  if (!profile["credential_process"].empty())
    return checked(run_credential_process(profile), label);
  throw StoreError(EACCES,
                   "there are no credentials; set $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY, "
                   "or for the role of an instance or pod, " +
                       advice);
}

class ProfileCredentials : public std::enable_shared_from_this<ProfileCredentials> {
 public:
  explicit ProfileCredentials(ProfileSource source) : source_(std::move(source)) {}

  const ProfileSource& source() const { return source_; }

  Credentials get(const Retries& retries) {
    std::unique_lock lock(mutex_);
    const auto now = Credentials::Clock::now();
    const bool usable = held_ && now < held_->expiry;
    if (!renewing_ && (!usable || now >= renew_at_)) begin_renewal();
    if (usable) return *held_;
    const std::shared_future<Renewed> renewal = renewal_;
    lock.unlock();
    while (renewal.wait_for(100ms) != std::future_status::ready) end_if_cancelled(retries);
    const auto& [credentials, error, message] = renewal.get();
    if (!credentials) throw StoreError(error, message);
    return *credentials;
  }

  void discard(const Credentials& refused) {
    const std::scoped_lock lock(mutex_);
    if (held_ == refused) held_.reset();
  }

 private:
  struct Renewed {
    std::optional<Credentials> credentials;
    int error = 0;
    std::string message;
  };

  // On a thread of its own, so that a slow process delays no request, such as a lease's renewal.
  void begin_renewal() {
    // A packaged task would keep `self` in the future's state, which this object holds.
    std::promise<Renewed> promise;
    renewal_ = promise.get_future();
    std::thread([self = shared_from_this(), promise = std::move(promise)]() mutable {
      promise.set_value(self->renew());
    }).detach();
    renewing_ = true;
  }

  Renewed renew() {
    Renewed renewed;
    try {
      renewed.credentials = credentials_of(source_);
    } catch (const std::exception& error) {
      renewed.message = error.what();
    }
    const std::scoped_lock lock(mutex_);
    renewing_ = false;
    renewed.error = has_worked_ ? EAGAIN : EACCES;
    if (renewed.credentials) held_ = renewed.credentials;
    has_worked_ = has_worked_ || held_;
    if (held_) {
      const auto now = Credentials::Clock::now();
      renew_at_ = std::max(now + (held_->expiry - now) / 2, held_->expiry - 15min);
    }
    return renewed;
  }

  const ProfileSource source_;
  std::mutex mutex_;
  std::optional<Credentials> held_;
  Credentials::Clock::time_point renew_at_;
  std::shared_future<Renewed> renewal_;
  bool renewing_ = false;
  bool has_worked_ = false;
};

std::shared_ptr<ProfileCredentials> profile_credentials() {
  struct Cache {
    std::mutex mutex;
    std::shared_ptr<ProfileCredentials> credentials;
  };
  static auto* const cache = new Cache;
  const ProfileSource source = ProfileSource::from_environment();
  const std::scoped_lock lock(cache->mutex);
  if (!cache->credentials || cache->credentials->source() != source)
    cache->credentials = std::make_shared<ProfileCredentials>(source);
  return cache->credentials;
}

}  // namespace

Credentials current_credentials(const Retries& retries) {
  const Credentials given{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                          variable("AWS_SESSION_TOKEN")};
  if (given.key_id.empty() && given.secret.empty()) return profile_credentials()->get(retries);
  return checked(given, "the environment");
}

void discard_credentials(const Credentials& refused) { profile_credentials()->discard(refused); }

}  // namespace understudy::engine
