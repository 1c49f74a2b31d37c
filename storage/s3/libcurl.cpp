#include "storage/s3/libcurl.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

[[noreturn]] void fail_to_load() {
  const std::string cause = ::dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread.
  throw StoreError(EINVAL, "S3 needs libcurl, such as Debian's package libcurl4: " + cause);
}

Libcurl load_libcurl() {
  void* library = ::dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail_to_load();
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(::dlsym(library, name));
    if (function == nullptr) fail_to_load();
  };
  Libcurl curl{};
  find(curl.easy_init, "curl_easy_init");
  find(curl.easy_cleanup, "curl_easy_cleanup");
  find(curl.easy_reset, "curl_easy_reset");
  find(curl.easy_setopt, "curl_easy_setopt");
  find(curl.easy_getinfo, "curl_easy_getinfo");
  find(curl.easy_strerror, "curl_easy_strerror");
  find(curl.multi_init, "curl_multi_init");
  find(curl.multi_cleanup, "curl_multi_cleanup");
  find(curl.multi_add_handle, "curl_multi_add_handle");
  find(curl.multi_remove_handle, "curl_multi_remove_handle");
  find(curl.multi_perform, "curl_multi_perform");
  find(curl.multi_poll, "curl_multi_poll");
  find(curl.multi_info_read, "curl_multi_info_read");
  find(curl.slist_append, "curl_slist_append");
  find(curl.slist_free_all, "curl_slist_free_all");
  decltype(&curl_global_init) global_init = nullptr;
  find(global_init, "curl_global_init");
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
    throw StoreError(ENOMEM, "libcurl cannot be initialised");
  return curl;
}

}  // namespace

const Libcurl& libcurl() {
  static const Libcurl curl = load_libcurl();
  return curl;
}

}  // namespace understudy::engine
