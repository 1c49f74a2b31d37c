// In place of kernels/threads.cpp: every loop is shared among threads, however short it is.

#include <future>
#include <vector>

#include "kernels/threads.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy {
namespace {

constexpr unsigned kThreads = 3;

}  // namespace

void engine::set_kernel_threads(unsigned /*count*/) {}
std::shared_ptr<const void> engine::share_kernel_threads(unsigned /*count*/) { return nullptr; }
unsigned engine::kernel_threads() { return kThreads; }

void detail::run_tasks(std::size_t count, void (*task)(const void*, std::size_t),
                       const void* context) {
  const auto share = [=](std::size_t first) {
    for (std::size_t index = first; index < count; index += kThreads) task(context, index);
  };
  std::vector<std::future<void>> others;
  for (std::size_t first = 1; first < kThreads && first < count; ++first) {
    others.push_back(std::async(std::launch::async, share, first));
  }
  share(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace understudy
