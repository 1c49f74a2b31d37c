#include "formats/bytes/local_copy.hpp"

#include <filesystem>

#include "base/files/atomic_file.hpp"
#include "formats/bytes/object_cache.hpp"
#include "formats/bytes/unpacking_lock.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

std::string local_copy(const Source& source) {
  namespace fs = std::filesystem;
  if (source.unpacked.empty())
    throw FatalError(source.path + " is in a bucket, so it has a path only during a run");
  const ObjectListing listing = objects_of(source);
  const std::string folder = host_local_name(source.unpacked, listing) + ".copy";
  const std::string name =
      listing.is_prefix() ? "/parts" : "/" + fs::path(listing.url).filename().native();
  const Descriptor lock = lock_for_unpacking(folder + ".lock");
  if (fs::exists(folder)) return folder + name;

  const ObjectCache cache(listing, source.unpacked);
  cache.fetch_all();
  const std::string draft = folder + ".draft";
  for (std::size_t part = 0; part < listing.parts.size(); ++part) {
    fs::path file = draft + name;
    if (listing.is_prefix()) file += "/" + listing.parts[part].url.substr(listing.url.size());
    fs::create_directories(file.parent_path());
    write_atomically(file, cache.bytes(part), kNeedsRoom);
  }
  fs::rename(draft, folder);
  return folder + name;
}

}  // namespace understudy::engine
