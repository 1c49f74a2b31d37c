#include <sys/mman.h>
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <map>
#include <vector>

#include "actors/job/batch_pool.hpp"

using namespace understudy::engine;

namespace {

constexpr std::size_t kLarge = 100'000;

std::size_t resident_bytes(std::byte* first, std::size_t size) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages(size / page);
  BOOST_TEST_REQUIRE(::mincore(first, size, pages.data()) == 0);
  return page * std::ranges::count_if(pages, [](unsigned char state) { return state % 2 != 0; });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(batch_pool)

BOOST_AUTO_TEST_CASE(freed_memory_is_reused) {
  BatchPool pool;
  const std::byte* first = pool.allocate(kLarge).bytes().data();
  BOOST_TEST(pool.allocate(kLarge).bytes().data() == first);
}

BOOST_AUTO_TEST_CASE(a_pool_whose_batches_change_in_size_does_not_keep_the_peak_of_each) {
  constexpr std::size_t kInUse = std::size_t{32} << 20U;
  BatchPool pool;
  std::map<std::byte*, std::size_t> ever_used;
  for (std::size_t size = std::size_t{64} << 10U; size <= std::size_t{1} << 20U; size *= 2) {
    std::vector<Payload> batches(kInUse / size);
    for (Payload& batch : batches) {
      batch = pool.allocate(size);
      std::ranges::fill(batch.writable_bytes(), std::byte{1});
      ever_used[batch.writable_bytes().data()] = size;
    }
    for (const Payload& batch : batches) BOOST_TEST_REQUIRE((batch.bytes().back() == std::byte{1}));
  }
  std::size_t resident = 0;
  for (const auto& [first, size] : ever_used) resident += resident_bytes(first, size);
  BOOST_TEST(resident < 2 * kInUse);
}

BOOST_AUTO_TEST_CASE(live_batches_never_overlap_and_outlive_their_pool) {
  std::vector<Payload> batches(200);
  {
    BatchPool pool;
    for (int i = 0; i < 200; ++i) {
      batches[i] = pool.allocate(kLarge);
      std::ranges::fill(batches[i].writable_bytes(), static_cast<std::byte>(i));
    }
  }
  for (int i = 0; i < 200; ++i) {
    BOOST_TEST(std::ranges::count(batches[i].bytes(), static_cast<std::byte>(i)) ==
               std::ptrdiff_t{kLarge});
  }
}

BOOST_AUTO_TEST_SUITE_END()
