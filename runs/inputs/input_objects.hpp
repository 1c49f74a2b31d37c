// The identity of an input in a bucket. Sizes and ETags take the place of times and hashes, so
// nothing is downloaded for it.
#pragma once

#include <string>

#include "formats/bytes/object_listing.hpp"
#include "runs/inputs/input_files.hpp"

namespace understudy::engine {

/// As `list_objects`, but it throws Unavailable if the store cannot be reached.
ObjectListing list_input(const std::string& url, const std::vector<std::string>& companions = {});

/// Objects that are copied elsewhere with their ETags keep it. It is empty if there are none.
std::string digest_of_objects(const ObjectListing& listing);

/// For messages: an object of `now` that is not in `before`, or else the input's URL.
std::string changed_object(const ObjectListing& before, const ObjectListing& now);

/// Throws Unavailable if the store refuses this host the input. It does not wait for a store that
/// is down.
void require_access(const ObjectListing& listing);

}  // namespace understudy::engine
